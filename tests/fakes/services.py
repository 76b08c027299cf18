"""Pointing askbook at fakes."""

from askbook.settings import load_settings
from askbook.wiring import Wiring


def use(monkeypatch, *fakes, **variables):
    """Put the fakes' variables, and any others, in the environment, and return the Wiring that it now chooses."""
    for given in (*(fake.env for fake in fakes), variables):
        for name, value in given.items():
            monkeypatch.setenv(name, str(value))
    return Wiring(load_settings())
