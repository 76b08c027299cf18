"""Runs a DeBERTa-v3 classifier from its safetensors with NumPy, since CTranslate2 lacks this architecture.

The method is that of He et al., "DeBERTa: Decoding-enhanced BERT with Disentangled Attention" (2021).
"""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from threadpoolctl import ThreadpoolController

from askbook.adapters.providers.local.files import model_file

Matrix = NDArray[np.float32]

_WORDS = "deberta.embeddings.word_embeddings.weight"


class Deberta:
    def __init__(self, model: str) -> None:
        self._threads = ThreadpoolController()
        self._config = json.loads(model_file(model, "config.json").read_text(encoding="utf-8"))
        file: Any = safe_open(model_file(model, "model.safetensors"), "numpy")
        # The word table is half of the file and a text needs few of its rows, so it stays on disk.
        self._words = file.get_slice(_WORDS)
        names = set(file.keys()) - {_WORDS}
        self._weights: dict[str, Matrix] = {name: file.get_tensor(name).astype(np.float32) for name in names}
        self._layers = [f"deberta.encoder.layer.{number}" for number in range(self._config["num_hidden_layers"])]
        distances = self._norm(self._weights["deberta.encoder.rel_embeddings.weight"], "deberta.encoder")
        self._distances = {
            (layer, role): self._heads(distances, layer, role) for layer in self._layers for role in ("query", "key")
        }

    def classify(self, token_ids: Sequence[int]) -> dict[str, float]:
        """The probability of each of the model's labels."""
        # NumPy's threads wait for each other after every product, which is very slow while a core is busy.
        with self._threads.limit(limits=1, user_api="blas"):
            shares = self._shares(token_ids)
        return {label: float(shares[int(index)]) for index, label in self._config["id2label"].items()}

    def _shares(self, token_ids: Sequence[int]) -> Matrix:
        words = np.concatenate([self._words[token : token + 1] for token in token_ids]).astype(np.float32)
        hidden = self._norm(words, "deberta.embeddings")
        buckets = self._buckets(len(token_ids))
        for layer in self._layers:
            attended = self._linear(self._attend(hidden, layer, buckets), f"{layer}.attention.output.dense")
            hidden = self._norm(hidden + attended, f"{layer}.attention.output")
            widened = _gelu(self._linear(hidden, f"{layer}.intermediate.dense"))
            hidden = self._norm(hidden + self._linear(widened, f"{layer}.output.dense"), f"{layer}.output")
        return _softmax(self._linear(_gelu(self._linear(hidden[0], "pooler.dense")), "classifier"))

    def _buckets(self, length: int) -> NDArray[np.int64]:
        """For each pair of tokens, the row of their distance: exact when near, on a log scale when far."""
        count, longest = self._config["position_buckets"], self._config["max_position_embeddings"]
        near = count // 2
        distance = np.subtract.outer(np.arange(length), np.arange(length))
        size = np.abs(distance)
        far = np.ceil(np.log(np.maximum(size, near) / near) / math.log((longest - 1) / near) * (near - 1)) + near
        buckets: NDArray[np.int64] = np.where(size <= near, distance, np.sign(distance) * far).astype(np.int64) + count
        return buckets.clip(0, 2 * count - 1)

    def _attend(self, hidden: Matrix, layer: str, buckets: NDArray[np.int64]) -> Matrix:
        query, key, value = (self._heads(hidden, layer, role) for role in ("query", "key", "value"))
        used = slice(buckets.min(), buckets.max() + 1)
        rows, tokens = buckets - used.start, np.arange(len(hidden))
        # Attention has three parts: content to content, content to distance, and distance to content.
        scores = query @ key.swapaxes(1, 2)
        scores += (query @ self._distances[layer, "key"][:, used].swapaxes(1, 2))[:, tokens[:, None], rows]
        scores += (key @ self._distances[layer, "query"][:, used].swapaxes(1, 2))[:, tokens[None, :], rows]
        mixed: Matrix = _softmax(scores / math.sqrt(3 * query.shape[-1])) @ value
        return mixed.swapaxes(0, 1).reshape(hidden.shape)

    def _heads(self, hidden: Matrix, layer: str, role: str) -> Matrix:
        projected = self._linear(hidden, f"{layer}.attention.self.{role}_proj")
        return projected.reshape(len(hidden), self._config["num_attention_heads"], -1).swapaxes(0, 1)

    def _linear(self, values: Matrix, name: str) -> Matrix:
        return values @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, values: Matrix, name: str) -> Matrix:
        centred = values - values.mean(axis=-1, keepdims=True)
        scaled: Matrix = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(values: Matrix) -> Matrix:
    """The usual tanh approximation."""
    result: Matrix = 0.5 * values * (1 + np.tanh(values * (0.7978846 + 0.0356774 * values * values)))
    return result


def _softmax(values: Matrix) -> Matrix:
    powers = np.exp(values - values.max(axis=-1, keepdims=True))
    shares: Matrix = powers / powers.sum(axis=-1, keepdims=True)
    return shares
