"""Moves the index of a format 1 home, which had a folder of its own, in among the blobs."""

from askbook.adapters.index.edge.store import PREFIX, Header, Store
from askbook.ports import Blobs


def move_format_1(folder: Blobs, blobs: Blobs) -> None:
    """The old files are deleted last, so a move that is cut short is made again by the next process."""
    keys = list(folder.sizes(""))
    for collection in (key.partition("/")[0] for key in keys if key.endswith("/collection.json")):
        header = folder.get(f"{collection}/collection.json")
        batches = {key: folder.get(key) for key in keys if key.startswith(f"{collection}/") and key.endswith(".npz")}
        try:
            dimensions = Header.model_validate_json(header or b"").dimensions
        except ValueError:
            continue  # Another process has just moved it, or it is damaged and the next publish rebuilds it.
        for key, batch in batches.items():
            if batch is not None:
                blobs.put(PREFIX + key, batch)
        Store(blobs).create(collection, dimensions)
        folder.delete([f"{collection}/collection.json", *batches])
