"""The stages of a publish: clean, transcribe, chunk, embed and upsert.

Each takes a `Job` and a `Run`, and returns the run so far. It is called again while that has `more`.
"""
