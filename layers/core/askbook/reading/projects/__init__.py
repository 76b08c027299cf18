"""The projects of site generators: where their pages are, and how they would be served."""
