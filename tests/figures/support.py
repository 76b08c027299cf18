"""Pictures made in memory, and the figures that a book gives."""

import base64
import io

from PIL import Image

from askbook.reading.book import assemble, read_batch, survey
from askbook.reading.figures.keeping import PictureStore
from askbook.reading.sources.files import MemoryFiles
from askbook.settings.reading import ReadingSettings
from tests.reading.books import as_bytes

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)


def saved(image, kind="PNG", **options):
    image.save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


def png(colour=RED, size=(300, 200)):
    return saved(Image.new("RGB", size, colour))


def encoded(data):
    return base64.b64encode(data).decode()


def opened(data):
    return Image.open(io.BytesIO(data)).convert("RGB")


def colour_of(data):
    """The middle pixel, with each channel rounded to off or on."""
    image = opened(data)
    return tuple(255 * (level > 127) for level in image.getpixel((image.width // 2, image.height // 2)))


class Read:
    """`figures` pairs the text of each block that has a figure with that figure's colour."""

    def __init__(self, contents, **options):
        files, settings, self.stored = MemoryFiles(as_bytes(contents)), ReadingSettings(**options), {}
        plan, store = survey(files, settings), PictureStore(self.stored.__setitem__, set())
        self.book = assemble(plan, [read_batch(files, plan, 0, len(plan.entries), settings, store)], settings)
        self.blocks = [block for page in self.book.pages for block in page.blocks]
        self.figures = [(one.text, colour_of(self.stored[f.name])) for one in self.blocks for f in one.figures]
        self.left_out = {part.where: part.what for part in self.book.left_out}


def write(folder, contents):
    for path, data in as_bytes(contents).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return str(folder)
