"""The encoder beside sentence-transformers and ONNX Runtime, and what meaning gains.

Only the encoder's own rows and the million documents are timed with the cache of vectors off.
"""

import csv
import json
import os
import random
import statistics
from collections import defaultdict
from functools import partial
from unittest.mock import patch

from harness import BOTH, CPU, GPU, Bench, Case, Result
from map_cases import cluster
from runs import Run, run

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# With the prefix of each, or "-".
ENCODERS = {
    MINILM: "-",
    "sentence-transformers/all-mpnet-base-v2": "-",
    "intfloat/e5-small-v2": "query:",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "-",
}
# The training set, the test set and the number of classes.
SETS = {
    "20 Newsgroups": ("20news_train.jsonl", "20news_test.jsonl", 20),
    "AG News": ("agnews_train_sample.jsonl", "agnews_test.jsonl", 4),
    "Reddit": ("reddit_train.jsonl", "reddit_test.jsonl", 120),
    "CLINC": ("clinc_train.jsonl", "clinc_test.jsonl", 150),
    "THUCNews": ("thucnews_train.jsonl", "thucnews_test.jsonl", 10),
}


def uncached(bench: Bench, arguments: str, device: str) -> Run:
    with patch.dict(os.environ, LEXATLAS_CACHE_SIZE="0"):
        return bench.ours(arguments, device)


def embed(posts: int, name: str, peer_runtime: str, bench: Bench, device: str) -> Result:
    import numpy as np

    lines = (bench.folder / "reddit_train.jsonl").read_bytes().splitlines(keepends=True)
    source = f"posts{posts}.jsonl"
    (bench.folder / source).write_bytes(b"".join(random.Random(1).sample(lines, posts)))
    ours = uncached(bench, f"embed {source} -o ours.npy --encoder {name}", device)
    if peer_runtime == "onnx":
        peer = bench.peer(f"onnxruntime onnx Xenova/all-MiniLM-L6-v2 - {source} theirs.npy")
        return Result(ours, peer and Run(peer.number("seconds"), ""))
    with patch.dict(os.environ, {"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else {}):
        peer = bench.peer(
            f"sentence_transformers torch {name} {ENCODERS[name]} {source} theirs_{device}.npy"
        )
    if not peer:
        return Result(ours)
    both = np.load(bench.folder / "ours.npy") * np.load(bench.folder / f"theirs_{device}.npy")
    least = np.nanmin(both.sum(axis=1))
    agree = bool(least >= (0.99 if device == "cpu" else 0.999))
    return Result(ours, Run(peer.number("seconds"), ""), f"least cosine {least:.4f}", agree)


def large_map(bench: Bench, device: str) -> Result:
    ours = uncached(bench, "cluster 1m.jsonl -o map --meaning", device)
    return Result(ours, answers=f"{ours.peak_memory / 2**30:.1f} GiB of memory")


def draw_labels(bench: Bench, train: str, seed: int) -> None:
    """Writes few.jsonl with 8 examples a class, rest.jsonl with no labels, and classes.csv."""
    by_class = defaultdict(list)
    for record in map(json.loads, (bench.folder / train).read_bytes().splitlines()):
        by_class[record["label"]].append(record)
    draw = random.Random(seed)
    with (
        open(bench.folder / "few.jsonl", "w") as few,
        open(bench.folder / "rest.jsonl", "w") as rest,
    ):
        for records in by_class.values():
            draw.shuffle(records)
            few.writelines(json.dumps(record) + "\n" for record in records[:8])
            rest.writelines(json.dumps({"text": record["text"]}) + "\n" for record in records[8:])
    with open(bench.folder / "classes.csv", "w", newline="") as classes:
        csv.writer(classes).writerows([label] for label in ["label", *by_class])


def classify(name: str, inputs: str, bench: Bench, device: str) -> Result:
    train, test, _ = SETS[name]
    accuracies = []
    for seed in (1, 2, 3) if "few" in inputs else (1,):
        draw_labels(bench, train, seed)
        ours = bench.ours(f"train {inputs or train} --meaning -o meaning.model", device, repeats=1)
        command = [bench.program, "evaluate", "meaning.model", test, "--json", "--device", device]
        accuracies.append(run(command, bench.folder).number('"accuracy":'))
    return Result(ours, answers=f"accuracy {statistics.mean(accuracies):.1%}")


TEACHING = {
    "8 labels a class": "few.jsonl",
    "8 labels a class and unlabelled texts": "few.jsonl --unlabelled rest.jsonl",
    "class names and unlabelled texts": "rest.jsonl --classes classes.csv",
    "all labels": "",
}
CASES = [
    Case(
        "Meaning, embed 100,000 posts",
        "sentence-transformers",
        GPU,
        partial(embed, 100_000, MINILM, "torch"),
    ),
    Case(
        "Meaning, embed 3,000 posts",
        "sentence-transformers",
        CPU,
        partial(embed, 3000, MINILM, "torch"),
    ),
    Case("Meaning, embed 3,000 posts", "ONNX Runtime", CPU, partial(embed, 3000, MINILM, "onnx")),
    *(
        Case(
            f"Meaning, embed 300 posts with {name.split('/')[1]}",
            "sentence-transformers",
            BOTH,
            partial(embed, 300, name, "torch"),
        )
        for name in ENCODERS
    ),
    Case("Meaning, cluster 1M documents", "", GPU, large_map),
    *(
        Case(
            f"Meaning, cluster {name}",
            "",
            BOTH,
            partial(cluster, f"{train} {test} --meaning", classes, False),
        )
        for name, (train, test, classes) in SETS.items()
    ),
    *(
        Case(f"Meaning, {name} from {teaching}", "", BOTH, partial(classify, name, inputs))
        for name in SETS
        for teaching, inputs in TEACHING.items()
    ),
]
