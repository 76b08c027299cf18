"""What every value shares."""

from pydantic import BaseModel, ConfigDict

# Written into everything that is stored. Raising it needs a tested migration from each earlier value.
FORMAT = 1


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)
