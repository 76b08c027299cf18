from askbook.serving.guard import (
    GuardedEmbedder,
    GuardedGenerator,
    GuardedReranker,
    TimedExtractor,
    TimedIndex,
    TimedVerifier,
)

__all__ = ["GuardedEmbedder", "GuardedGenerator", "GuardedReranker", "TimedExtractor", "TimedIndex", "TimedVerifier"]
