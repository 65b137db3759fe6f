"""Encodes a file's texts, as a peer: encoder_peer.py torch|onnx MODEL PREFIX IN.jsonl OUT.npy

It prints the seconds of the encoding alone.
"""

import json
import sys
import time
from typing import Any

import numpy as np


def by_sentence_transformers(name: str, texts: list[str]) -> tuple[Any, float]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name)
    model.encode(texts[:32])
    start = time.perf_counter()
    vectors = model.encode(texts, normalize_embeddings=True)
    seconds = time.perf_counter() - start
    # Longer texts are cut short there, and read in several windows by us.
    lengths = [len(ids) for ids in model.tokenizer(texts, verbose=False)["input_ids"]]
    vectors[np.array(lengths) > model.max_seq_length] = np.nan
    return vectors, seconds


def by_onnx_runtime(name: str, texts: list[str]) -> tuple[Any, float]:
    """The model's 8-bit export, on texts sorted by length."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    session = InferenceSession(hf_hub_download(name, "onnx/model_quantized.onnx"))
    tokenizer: Any = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
    tokenizer.enable_truncation(256)
    tokenizer.enable_padding()
    start = time.perf_counter()
    order = np.argsort([len(text) for text in texts])
    sums = []
    for batch in np.split(order, range(32, len(order), 32)):
        encoded = tokenizer.encode_batch([texts[d] for d in batch])
        ids = np.array([one.ids for one in encoded])
        mask = np.array([one.attention_mask for one in encoded])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        sums.append(np.einsum("dtc,dt->dc", session.run(None, inputs)[0], mask.astype("f4")))
    vectors = np.concatenate(sums)[np.argsort(order)]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), time.perf_counter() - start


def main(runtime: str, name: str, prefix: str, source: str, target: str) -> None:
    with open(source, "rb") as lines:
        texts = [f"{prefix} ".lstrip("- ") + json.loads(line)["text"] for line in lines]
    encode = by_onnx_runtime if runtime == "onnx" else by_sentence_transformers
    vectors, seconds = encode(name, texts)
    np.save(target, vectors)
    print(f"seconds {seconds}")


if __name__ == "__main__":
    main(*sys.argv[1:])
