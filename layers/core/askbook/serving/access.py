"""Who is asking, and whether they may. If a class code or token cannot be checked, the request is refused."""

import hmac
import re
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from askbook.errors import Unauthorized
from askbook.ports import Ports
from askbook.serving.context import RequestContext

if TYPE_CHECKING:
    from askbook.serving.limits import Limits
    from askbook.serving.tokens import TokenChecker

# A book that was made for an LMS course is known by its id, so no lost record can open it to everyone.
COURSE_BOOK = re.compile(r"course-[0-9a-f]{20}")


@dataclass(frozen=True)
class Reader:
    """`id` is a hash of a token's subject. `books` and `teaches` are the token's claims; `books` may be absent.

    `is_public` is true if the request may come from someone other than the author, which turns the default limits on.
    With `as_of`, an instructor is viewing the book as a student would at that time, and nothing is logged.
    """

    address: str | None = None
    id: str | None = None
    books: frozenset[str] | None = None
    has_code: bool = False
    is_public: bool = False
    teaches: frozenset[str] = frozenset()
    as_of: datetime | None = None

    def may_read(self, book: str) -> bool:
        if self == AUTHOR or book in self.teaches:
            return True
        return not COURSE_BOOK.fullmatch(book) if self.books is None else book in self.books


# At the command line or in Python. Whoever can open the stores needs no sign-in, and has no limit of their own.
AUTHOR = Reader()
# Has not signed in to an API that asks for it.
STRANGER = Reader(books=frozenset(), is_public=True)


class SignIn:
    def __init__(self, ports: Ports, limits: "Limits") -> None:
        self._ports = ports
        self._limits = limits

    def reader(self, context: RequestContext, address: str, credential: str | None, is_public: bool) -> Reader:
        code = self._ports.secret("access_code")
        ways = {"code": code, "token": self._ports.secret("token_secret") or self._ports.settings.token_issuer}
        methods = tuple(method for method, is_set in ways.items() if is_set)
        # askbook's own tokens count even when the API is open, since nothing else opens a course's book.
        if credential and "." in credential and self._tokens.is_own(credential):
            return self._tokens.reader(context, address, credential)
        if not methods:
            return Reader(address, is_public=is_public)
        if not credential:
            wanted = " or ".join({"code": "the class code", "token": "a token"}[method] for method in methods)
            raise Unauthorized(f"This book is for enrolled readers. Send {wanted} as `Authorization: Bearer`.", methods)
        # An author who has set up sign-in expects other people, however their requests arrive.
        if "token" in methods and self._tokens.is_token(credential):
            return self._tokens.reader(context, address, credential, methods)
        if not code:
            raise Unauthorized("That is not a token.", methods)
        is_right = hmac.compare_digest(code.encode(), credential.encode(errors="replace"))
        self._limits.count_guess(context, address, None if is_right else credential)
        if not is_right:
            raise Unauthorized("That is not the class code.", methods)
        return Reader(address, has_code=True, is_public=True)

    @cached_property
    def _tokens(self) -> "TokenChecker":
        # PyJWT loads a cryptography library, which would slow the cold start of an API that takes no tokens.
        from askbook.serving.tokens import TokenChecker

        return TokenChecker(self._ports)
