"""From the bytes that people save to text."""

import re
import unicodedata

import chardet
from chardet.registry import lookup_encoding

from askbook.errors import SourceError

_CONTROLS = re.compile("\x1b\\[[0-9;?]*[a-zA-Z]|[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ufeff\ufffe\uffff\ud800-\udfff]")
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
_LEAST_CONFIDENCE = 0.03


def decode_text(data: bytes, charset: str | None = None) -> str:
    """Raises SourceError for bytes that chardet cannot place. `charset` is that of the HTTP reply, if any."""
    stated = lookup_encoding(charset) if charset else None
    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        encoding_era=chardet.EncodingEra.ALL if stated else chardet.EncodingEra.MODERN_WEB,
        include_encodings=(stated, *_UNICODE) if stated else None,
        prefer_superset=True,
    )
    # chardet takes text that opens like a picture, such as "BMI", for one.
    encoding = found["encoding"] or "utf-8"
    is_doubtful = not stated and found["confidence"] < _LEAST_CONFIDENCE
    try:
        return tidy_text(data.decode("utf-8" if is_doubtful or _is_damaged_utf8(data, encoding) else encoding))
    except UnicodeDecodeError as error:
        if found["encoding"] is None:
            raise SourceError("it holds binary data, not text; check that its suffix is right") from None
        line = data.count(b"\n", 0, error.start) + 1
        raise SourceError(f"line {line} is not UTF-8, and the encoding is not clear; save it as UTF-8") from None


def _is_damaged_utf8(data: bytes, encoding: str) -> bool:
    """chardet is as sure that UTF-8 with one stray byte is Windows-1252 as it is of a real Windows-1252 file."""
    if encoding.lower().startswith("utf"):
        return False
    valid = data.decode(errors="ignore")
    return 0 < len(data) - len(valid.encode()) <= len(valid) - len(valid.encode("ascii", "ignore"))


def tidy_text(text: str) -> str:
    """With `\\n` line ends, composed accents and no control characters or terminal colours."""
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n")
    return unicodedata.normalize("NFC", _CONTROLS.sub("", text))
