"""An index for tests that publish many times and are not about the index. A real one takes most of a publish's time."""

from askbook.errors import CollectionMissing
from askbook.models.vectors import Engine, Hit


class MemoryIndex:
    def __init__(self):
        self._chunks = {}

    def create(self, collection, dimensions):
        self._chunks.setdefault(collection, {})

    def upsert(self, collection, points):
        self._held(collection).update((point.chunk.chunk_id, point.chunk) for point in points)

    def finish(self, collection):
        return Engine("memory")

    def count(self, collection, timeout=10):
        return len(self._held(collection))

    verify = count

    def search(self, collection, searches, timeout=10):
        """Finds everything."""
        return [[Hit(chunk, 1.0) for chunk in self._held(collection).values()][: search.limit] for search in searches]

    def collections(self):
        return sorted(self._chunks)

    def drop(self, collection):
        self._chunks.pop(collection, None)

    def close(self, collection):
        pass

    def _held(self, collection):
        if collection not in self._chunks:
            raise CollectionMissing(f"There is no collection {collection}.")
        return self._chunks[collection]
