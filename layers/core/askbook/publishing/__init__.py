"""From a source to a live edition. Start at `pipeline.py`, which calls the modules of `stages/` in turn."""
