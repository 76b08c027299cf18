"""What both stores of state share."""

import secrets


def new_revision() -> int:
    """Random, so that a record that was deleted and made again never matches a revision read before."""
    return secrets.randbits(52) + 1
