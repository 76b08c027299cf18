"""Keeps the models' outputs on disk, so that a second fit runs no model."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from askbook.models.vectors import Embedded, InputType, Reranked
from askbook.ports import TIMEOUT, Embedder, Reranker


class Outputs:
    def __init__(self, file: Path) -> None:
        self._store = sqlite3.connect(file, timeout=60)
        self._store.execute("pragma synchronous = off")
        self._store.execute("create table if not exists outputs (key blob primary key, value text)")

    def each(self, task: str, texts: Sequence[str], run: Callable[[list[str]], Sequence[Any]]) -> list[Any]:
        """The output for each text. `run` is given only those that it has not had for this task."""
        keys = {text: sha256(f"{task}\0{text}".encode()).digest() for text in texts}
        rows = {t: self._store.execute("select value from outputs where key = ?", [keys[t]]).fetchone() for t in keys}
        if missing := [text for text, row in rows.items() if row is None]:
            rows |= {text: (json.dumps(output),) for text, output in zip(missing, run(missing), strict=True)}
            with self._store:
                self._store.executemany("replace into outputs values (?, ?)", [(keys[t], *rows[t]) for t in missing])
        return [json.loads(rows[text][0]) for text in texts]


class RememberedEmbedder:
    def __init__(self, model: Embedder, outputs: Outputs) -> None:
        self.provider, self.name, self.price, self.scale = model.provider, model.name, model.price, model.scale
        self._model, self._outputs = model, outputs

    def embed(self, texts: Sequence[str], input_type: InputType, timeout: float = TIMEOUT) -> Embedded:
        return Embedded(self._outputs.each(self.name, texts, lambda new: self._model.embed(new, input_type).vectors))


class RememberedReranker:
    def __init__(self, model: Reranker, outputs: Outputs) -> None:
        self.provider, self.name, self.price, self.scale = model.provider, model.name, model.price, model.scale
        self._model, self._outputs = model, outputs

    def rerank(self, query: str, documents: Sequence[str], timeout: float = TIMEOUT) -> Reranked:
        task = f"{self.name}\0{query}"
        return Reranked(self._outputs.each(task, documents, lambda new: self._model.rerank(query, new).scores))
