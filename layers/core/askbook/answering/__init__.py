"""From a question to an answer whose citations code has checked."""
