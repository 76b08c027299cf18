"""The short-lived tokens that askbook signs itself, for a launch from an LMS and for the instructor's link."""

import secrets
import time
from collections.abc import Iterable
from urllib.parse import urlencode

import jwt

from askbook.editions.pointer import change_record
from askbook.models.base import Stored
from askbook.ports import State

# On a stack only the command line may write this group. The functions may read it.
GROUP = "signin"
# In a token's header, this tells it from a site's.
KEY_ID = "askbook"
ALGORITHM = "HS256"
_RECORD = (GROUP, "token key")


class _Key(Stored):
    secret: str


def find_key(state: State) -> str | None:
    record = state.get(_RECORD)
    return _Key.model_validate(record.value).secret if record else None


def signing_key(state: State) -> str:
    """Made on first use. `state` is the installation's, not a book's."""
    return change_record(
        state, _RECORD, lambda kept: _Key.model_validate(kept or {"secret": secrets.token_hex()})
    ).secret


def mint(key: str, subject: str, seconds: int, books: Iterable[str], teaches: Iterable[str] = (), **more: int) -> str:
    claims = {"sub": subject, "exp": int(time.time()) + seconds, "books": list(books), "teaches": list(teaches)}
    return jwt.encode(claims | more, key, ALGORITHM, {"kid": KEY_ID})


def signed_in_link(page: str, book: str, token: str) -> str:
    """The token goes in the fragment, which a browser sends to no server and puts in no referrer."""
    return f"{page}?{urlencode({'book': book})}#token={token}"
