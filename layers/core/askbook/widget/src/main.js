// Starts the widget from the script tag that loaded it.
