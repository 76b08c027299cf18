"""Building the stack, and running it without an AWS account."""
