"""Real embeddings to search: the word tables of two multilingual models, of 250,000 rows each."""

import functools

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open

from bench.wire import Array

WORD_TABLES = {
    384: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    768: "FacebookAI/xlm-roberta-base",
}
# As in the embeddings of e5 and of OpenAI's models.
OFFSET_COSINE = 0.82


@functools.lru_cache(maxsize=1)
def word_table(width: int) -> Array:
    path = hf_hub_download(WORD_TABLES[width], "model.safetensors")
    with safe_open(path, "np") as file:
        name = next(key for key in list(file.keys()) if key.endswith("word_embeddings.weight"))
        return np.asarray(file.get_tensor(name))


def normalized(rows: Array) -> Array:
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows


def real(count: int, width: int) -> Array:
    """Words in random order. Where no table is so wide or so long, a row is half of two words."""
    table = word_table(min(width, max(WORD_TABLES)))
    generator = np.random.default_rng([count, width])
    if width == table.shape[1] and count <= len(table):
        return normalized(table[generator.permutation(len(table))[:count]])
    rows = np.empty((count, width), np.float32)
    for half in (slice(None, width // 2), slice(-width // 2, None)):
        rows[:, half] = table[:, half][generator.integers(len(table), size=count)]
    return normalized(rows)


def offset(count: int, width: int) -> Array:
    """The same, moved along one direction until the mean cosine of two rows is OFFSET_COSINE."""
    rows = real(count, width)
    rows -= rows.mean(axis=0)
    spread = float(np.mean(np.square(rows[:1000]).sum(axis=1)))
    direction = normalized(np.random.default_rng(width).standard_normal((1, width), np.float32))
    rows += direction * np.float32(np.sqrt(spread * OFFSET_COSINE / (1 - OFFSET_COSINE)))
    return normalized(rows)


def gaussian(count: int, width: int) -> Array:
    return normalized(np.random.default_rng(width).standard_normal((count, width), np.float32))
