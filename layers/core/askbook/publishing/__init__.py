"""From a source to a live edition: clean, chunk, embed, upsert."""
