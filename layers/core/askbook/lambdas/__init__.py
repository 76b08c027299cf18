"""The Lambda handlers. Each imports only what its function is built with."""
