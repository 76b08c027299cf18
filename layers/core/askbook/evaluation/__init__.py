"""Scoring an edition on labelled questions."""
