"""Rules about text that publishing and answering must agree on."""
