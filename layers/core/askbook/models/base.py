"""What every value shares, and the one check of a stored value's format."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from askbook.errors import AskbookError, EditionError

# The version of everything that is stored. Raising it needs a test that each earlier format still opens.
# Format 2 gave editions a language, an outline and release dates, which code for format 1 would ignore.
FORMAT = 2


def require_known_format(found: int, what: str = "this data", error: type[AskbookError] = EditionError) -> None:
    if found > FORMAT:
        raise error(f"A newer askbook wrote {what} (format {found}; this one reads up to {FORMAT}). Upgrade askbook.")


class Frozen(BaseModel):
    # Each validator is built on first use, since a cold start needs few of them.
    model_config = ConfigDict(frozen=True, defer_build=True)


class Stored(Frozen):
    """A value that records its format. Parsing one of a newer format raises EditionError."""

    format: int = FORMAT

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer(cls, value: Any) -> Any:
        if isinstance(value, dict) and isinstance(value.get("format"), int):
            require_known_format(value["format"])
        return value
