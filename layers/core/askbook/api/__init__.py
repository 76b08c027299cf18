"""The HTTP routes, shared by the query Lambda and `askbook serve`."""
