"""How every group of settings is read."""

from typing import Annotated

from pydantic import BeforeValidator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


def _split_commas(value: object) -> object:
    return tuple(part.strip() for part in value.split(",") if part.strip()) if isinstance(value, str) else value


CommaList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_commas)]


class Group(BaseSettings):
    """A field `x` is the variable ASKBOOK_X unless it has an alias. Its description goes into the reference."""

    model_config = SettingsConfigDict(
        env_prefix="ASKBOOK_",
        env_ignore_empty=True,
        frozen=True,
        populate_by_name=True,
        hide_input_in_errors=True,
        defer_build=True,  # Only `Settings`, which joins the groups, ever needs a validator.
    )
