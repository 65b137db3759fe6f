#!/usr/bin/env python3
"""Writes reference_vectors.npz: what sentence-transformers makes of a few texts."""

from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

PREFIXES = {
    "sentence-transformers/all-MiniLM-L6-v2": "",
    "sentence-transformers/all-mpnet-base-v2": "",
    "intfloat/e5-small-v2": "query: ",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "",
}
TEXTS = [
    "Refund",
    "I was charged twice for March, and nobody answers my e-mails!",
    "Mein Paket ist beschädigt angekommen. 我的包裹还没有到",
    " ".join(f"Step {step} moves the crate to shelf {step * 7}." for step in range(9)),
]

vectors = {
    name: SentenceTransformer(name).encode(TEXTS, prompt=prefix, normalize_embeddings=True)
    for name, prefix in PREFIXES.items()
}
np.savez_compressed(
    Path(__file__).with_name("reference_vectors.npz"),
    texts=TEXTS,
    **{name: rows.astype(np.float16) for name, rows in vectors.items()},
)
