"""The book itself, with the widget on it, as `askbook serve` shows it."""
