"""What `askbook serve` adds to the API: a built site with the widget on it, and pages that follow their source."""
