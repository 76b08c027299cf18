"""What the question log tells the author."""
