"""The reader's widget: its browser source, and the files that are served from it."""
