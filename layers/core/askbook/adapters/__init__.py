"""The implementations of the ports, and the only modules that import a vendor's SDK."""
