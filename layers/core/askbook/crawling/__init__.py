"""Downloads a site, politely and within bounds, as files for the readers."""
