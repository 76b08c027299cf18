"""Checks each configured part with the cheapest real call."""
