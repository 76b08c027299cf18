"""Turns any picture into a small PNG or JPEG, in sRGB on white, with none of the original's metadata."""

import io
import math
import re
import threading
import warnings
from contextlib import suppress
from functools import lru_cache, partial

from PIL import ExifTags, Image, ImageCms, ImageDraw, ImageOps

from askbook.errors import SourceError
from askbook.models.figures import WHOLE, Area, Origin
from askbook.reading.figures.svg import SMALLEST_SIDE, draw_svg
from askbook.reading.formats.isolation import isolated

MOST_PIXELS = 3_000_000
_LONGEST_SIDE = 4096
_THINNEST_SIDE = 32
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")
_SVG = re.compile(rb"<(?:\w+:)?svg[\s>]")
_SVG_SECONDS = 30
# The decoder's own buffer, the picture, and one converted copy.
_BYTES_A_PIXEL = 12
# A drawing has few colours, and is smaller and sharper as a PNG than as a JPEG.
_DRAWING_COLOURS, _LARGEST_PNG = 4096, 400_000
_PNG_PARTS = (b"IHDR", b"IDAT", b"IEND")
# Only one picture at a time is held at its full size.
_DECODING = threading.Lock()
_TOO_LARGE = "picture too large to read (save it smaller, or raise ASKBOOK_MAX_PARSER_MB)"


def reduce_picture(data: bytes, origin: Origin, max_mib: int) -> bytes | None:
    """None for an icon or a rule. A SourceError says what kind of picture was left out."""
    if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and _SVG.search(data, 0, 20_000):
        try:
            with _DECODING:
                drawn = isolated(partial(draw_svg, pixels=MOST_PIXELS), data, max_mib, _SVG_SECONDS)
        except SourceError:
            raise SourceError("SVG that cannot be drawn (save it as a PNG)") from None
        return reduce_picture(drawn, origin, max_mib) if drawn else None
    try:
        with _DECODING, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with Image.open(io.BytesIO(data), formats=_FORMATS) as original:
                if max(original.size) < SMALLEST_SIDE or min(original.size) < _THINNEST_SIDE:
                    return None
                is_photo, image = original.format in ("JPEG", "MPO"), _shrunk(original, max_mib)
                if len(data) <= _LARGEST_PNG and (origin.crop, origin.covers) == (WHOLE, ()) and _is_plain_png(image):
                    return _without_metadata(data)
        return encoded(_as_shown(_on_white(image), origin), is_photo)
    except (Image.DecompressionBombError, MemoryError):
        raise SourceError(_TOO_LARGE) from None
    except SourceError:
        raise
    except Exception:  # Pillow's decoders report damage as many kinds of error.
        raise SourceError("picture that is damaged or of an unknown format (save it as PNG or JPEG)") from None


def encoded(image: Image.Image, is_photo: bool = False) -> bytes:
    image.info = {}
    if not is_photo and image.getcolors(_DRAWING_COLOURS):
        image.save(png := io.BytesIO(), "PNG", compress_level=3)
        if png.tell() <= _LARGEST_PNG:
            return png.getvalue()
    image.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()


def scale_to_fit(width: float, height: float) -> float:
    return min(math.sqrt(MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))


def _shrunk(image: Image.Image, max_mib: int) -> Image.Image:
    """The size is checked before anything is decoded, since a file of a few kilobytes can unpack to gigabytes."""
    pixels, factor = image.width * image.height, math.ceil(1 / scale_to_fit(*image.size))
    # A JPEG can be decoded at a half, a quarter or an eighth of its size. A progressive one still takes all its memory.
    image.draft(None, (image.width // factor or 1, image.height // factor or 1))
    if (pixels if image.info.get("progressive") else image.width * image.height) * _BYTES_A_PIXEL > max_mib << 20:
        raise SourceError(_TOO_LARGE)
    image.load()
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda level: level / 256).convert("L")
    elif image.mode not in ("L", "RGB", "RGBA", "CMYK") or "transparency" in image.info:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    # Shrinking by a whole factor is several times faster than to an exact size.
    factor = math.ceil(1 / scale_to_fit(*image.size))
    return image.reduce(factor) if factor > 1 else image


def _is_plain_png(image: Image.Image) -> bool:
    """Whether the file can be kept as it is, which saves most of the time. A converted image has no `format`."""
    is_opaque = image.mode != "RGBA" or image.getchannel("A").getextrema() == (255, 255)
    return image.format == "PNG" and is_opaque


def _without_metadata(png: bytes) -> bytes:
    """After its signature, a PNG is a list of chunks: a length, a type, the data and a checksum."""
    kept, at, kind = [png[:8]], 8, b""
    while at < len(png) and kind != b"IEND":
        end, kind = at + 12 + int.from_bytes(png[at : at + 4]), png[at + 4 : at + 8]
        kept += [png[at:end]] if kind in _PNG_PARTS else []
        at = end
    return b"".join(kept)


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode == "RGBA":
        paper = Image.new("RGB", image.size, "white")
        paper.paste(image, mask=image)
        return paper
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        # Without its profile, a picture made for print comes out garish.
        with suppress(ImageCms.PyCMSError, OSError):
            return _to_srgb(profile).apply(image)
    return image.convert("RGB")


@lru_cache(maxsize=4)
def _to_srgb(profile: bytes) -> ImageCms.ImageCmsTransform:
    return ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), "CMYK", "RGB")


def _as_shown(image: Image.Image, origin: Origin) -> Image.Image:
    """What an author has cropped off or covered may be an answer."""

    def pixels(area: Area) -> tuple[int, int, int, int]:
        left, top, right, bottom = (min(max(share, 0), 1) for share in area)
        width, height = image.size
        return round(left * width), round(top * height), round(right * width), round(bottom * height)

    if origin.crop != WHOLE:
        image = image.crop(pixels(origin.crop))
    for cover in origin.covers:
        ImageDraw.Draw(image).rectangle(pixels(cover), "white")
    return image
