"""Runs a BERT or RoBERTa model in int8, under CTranslate2."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

_BATCH_TOKENS = 400
# The cores that this process may use, which in a container is fewer than the machine has.
_CORES = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 8)
# A tokenizer's output for one text or pair, with `ids` and `type_ids`.
Encoding = Any


class Encoder:
    """Building one downloads and converts the model if need be. `head` holds its other layers, by their names."""

    def __init__(self, model: str) -> None:
        import ctranslate2

        from askbook.adapters.providers.local.conversion import converted_model

        folder = converted_model(model)
        with np.load(folder / "head.npz") as head:
            self.head: dict[str, Any] = dict(head)
        self._encoder = ctranslate2.Encoder(str(folder), inter_threads=_CORES, intra_threads=1)

    def states(self, texts: Sequence[Encoding]) -> list[Any]:
        """For each text, an array with a row for each token."""
        return [rows[: len(text.ids)] for rows, text in zip(self._run(texts, "last_hidden_state"), texts, strict=True)]

    def logits(self, texts: Sequence[Encoding]) -> Any:
        """Of a cross-encoder: one score for each pair."""
        layer = "classifier.out_proj" if "classifier.out_proj.weight" in self.head else "classifier"
        weight = self.head[f"{layer}.weight"]
        pooled = np.reshape(self._run(texts, "pooler_output"), (len(texts), weight.shape[1]))
        return (pooled @ weight.T + self.head[f"{layer}.bias"])[:, 0]

    def _run(self, texts: Sequence[Encoding], output: str) -> list[Any]:
        def forward(batch: list[int]) -> Any:
            ids, segments = [texts[at].ids for at in batch], [texts[at].type_ids for at in batch]
            return np.array(getattr(self._encoder.forward_batch(ids, token_type_ids=segments), output))

        batches = list(_batches([len(text.ids) for text in texts]))[::-1]
        rows: dict[int, Any] = {}
        with ThreadPoolExecutor(_CORES) as pool:
            for batch, result in zip(batches, pool.map(forward, batches), strict=True):
                rows.update(zip(batch, result, strict=True))
        return [rows[at] for at in range(len(texts))]


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Groups the indexes of texts of similar length, to reduce padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
