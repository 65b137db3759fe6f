"""Linear SVMs beside LIBLINEAR and fastText."""

import json
import os
import re
from functools import partial
from pathlib import Path

from harness import BOTH, CPU, GPU, Bench, Case, Result
from runs import run, run_lexatlas


def liblinear_objectives(bench: Bench) -> list[float]:
    """The primal objectives of the peer's model, in the order of the labels."""
    import numpy as np
    from sklearn.datasets import load_svmlight_file

    rows, labels = load_svmlight_file(str(bench.folder / "reddit.svm"), zero_based=False)
    header, _, body = (bench.folder / "peer.model").read_text().partition("\nw\n")
    classes = np.array(re.findall(r"label (.*)", header)[0].split(), dtype=float)
    weights = np.array(body.split(), dtype=float).reshape(-1, len(classes))
    signs = np.where(labels[:, None] == classes, 1, -1)
    slacks = np.maximum(1 - signs * (rows @ weights[:-1] + weights[-1]), 0)
    objectives = (weights**2).sum(axis=0) / 2 + (slacks**2).sum(axis=0)
    return [float(value) for value in objectives[np.argsort(classes)]]


def liblinear(options: str, bench: Bench, device: str) -> Result:
    ours = bench.ours(f"train reddit.svm -o linear --solver linear -C 1 {options}", device)
    peer = bench.peer("liblinear-train -q -s 1 -c 1 -B 1 reddit.svm peer.model")
    if not peer:
        return Result(ours)
    pairs = zip(ours.objectives, liblinear_objectives(bench), strict=True)
    worst = max(mine / theirs - 1 for mine, theirs in pairs)
    return Result(ours, peer, f"objectives at most {worst:+.3%} from its", worst <= 1e-3)


def scores(bench: Bench, test: str) -> str:
    command = [bench.program, "evaluate", "text", test, "--json", "--quiet"]
    result = json.loads(run(command, bench.folder).output)
    figures = f"accuracy {result['accuracy']:.2%}"
    if result["accuracy"] != result["micro_f1"]:
        figures = f"micro F1 {result['micro_f1']:.3f}, macro {result['macro_f1']:.3f}"
    size = (bench.folder / "text").stat().st_size / 1e6
    return f"{figures}; calibration error {result['calibration_error']:.3f}; {size:.0f} MB"


def default_training(name: str, part: str, bench: Bench, device: str) -> Result:
    ours = bench.ours(f"train {name}_{part}.jsonl -o text", device)
    return Result(ours, answers=scores(bench, f"{name}_test.jsonl"))


def fasttext(bench: Bench, device: str) -> Result:
    result = default_training("reddit", "train", bench, device)
    with open(bench.folder / "reddit_train.jsonl", "rb") as lines:
        records = [json.loads(line) for line in lines]
    texts = (" ".join(re.findall(r"\w+", record["text"].lower())) for record in records)
    labelled = [
        f"__label__{record['label']} {text}\n" for record, text in zip(records, texts, strict=True)
    ]
    # The peer learns in the order of the file, which is sorted by class.
    labelled.sort(key=hash)
    (bench.folder / "reddit.txt").write_text("".join(labelled), encoding="utf-8")
    flags = f"-epoch 25 -lr 1.0 -wordNgrams 2 -verbose 0 -thread {len(os.sched_getaffinity(0))}"
    result.peer = bench.peer(f"fasttext supervised -input reddit.txt -output peer {flags}")
    return result


def million_documents(bench: Bench, device: str) -> Result:
    ours = bench.ours("train 1m.jsonl -o other", device)
    return Result(ours, answers=f"{ours.peak_memory / 2**30:.1f} GiB of memory")


def one_document(bench: Bench, device: str) -> Result:
    """With the model that the case before it has left."""
    (bench.folder / "one.txt").write_text("My first loaf of sourdough\n")
    return Result(bench.ours("predict text one.txt", device, repeats=9))


def beside_cusparse(arguments: str, bench: Bench, device: str) -> Result:
    """The whole job, and the same with cuSPARSE for the products and transposes that are ours."""
    command = ["env", "LEXATLAS_CUSPARSE=1", bench.program, *arguments.split(), "--device", device]
    peer = run_lexatlas(command, bench.folder, bench.repeats)
    return Result(bench.ours(arguments, device), peer)


def write_clouds(folder: Path, spread: float, embedded: bool) -> None:
    """A million standard normal rows about 100 centres. Embedded ones are like an encoder's: of
    length 1, with a large common mean and a decaying spectrum."""
    import numpy as np

    random = np.random.default_rng(1)
    labels = random.integers(100, size=1_000_000)
    rows = random.standard_normal((len(labels), 384), dtype=np.float32)
    rows += spread * random.standard_normal((100, 384), dtype=np.float32)[labels]
    if embedded:
        scales = np.arange(1, 385) ** -0.6
        rotation = np.linalg.qr(random.standard_normal((384, 384)))[0]
        rows = rows @ (scales[:, None] / np.linalg.norm(scales) * rotation).astype(np.float32)
        rows += 1.5 * rotation[-1].astype(np.float32)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    np.save(folder / "clouds.npy", rows)
    np.savetxt(folder / "clouds.txt", labels, "%d")


def dense_rows(spread: float, embedded: bool, bench: Bench, device: str) -> Result:
    write_clouds(bench.folder, spread, embedded)
    ours = bench.ours("train clouds.npy --labels clouds.txt -o dense --solver linear -C 1", device)
    ours.seconds = ours.stages[f"train ({device})"]
    memory = ours.peak_memory / (bench.folder / "clouds.npy").stat().st_size
    answers = f"host memory {memory:.2f} times the data"
    return Result(ours, answers=answers, agree="duality gap" not in ours.output)


CLOUDS = {"apart": (1, False), "overlapping": (0.15, False), "like embeddings": (0.4, True)}
SPARSE_JOBS = {
    "reddit.svm, linear": "train reddit.svm -o linear --solver linear -C 1",
    "20 Newsgroups, default train": "train 20news_train.jsonl -o other",
    "Reddit, default train": "train reddit_train.jsonl -o other",
    "1M documents, default train": "train 1m.jsonl -o other",
    "20 Newsgroups, cluster": "cluster 20news_train.jsonl -o other_map",
    "1M documents, cluster": "cluster 1m.jsonl -o other_map",
}
CASES = [
    Case("reddit.svm, linear", "LIBLINEAR", BOTH, partial(liblinear, "")),
    Case("reddit.svm, linear, one thread", "LIBLINEAR", CPU, partial(liblinear, "--threads 1")),
    Case("20 Newsgroups, default train", "", BOTH, partial(default_training, "20news", "train")),
    Case("AG News, default train", "", BOTH, partial(default_training, "agnews", "train_sample")),
    Case("THUCNews, default train", "", BOTH, partial(default_training, "thucnews", "train")),
    Case("Reuters, default train", "", BOTH, partial(default_training, "reuters", "train")),
    Case("Reddit, default train", "fastText", BOTH, fasttext),
    Case("Reddit, default train, then one document predicted", "", CPU, one_document),
    Case("1M documents, default train", "", GPU, million_documents),
    *(
        Case(f"A million dense rows, {name}, training alone", "", GPU, partial(dense_rows, *shape))
        for name, shape in CLOUDS.items()
    ),
    *(
        Case(f"{work}, beside cuSPARSE", "With cuSPARSE", GPU, partial(beside_cusparse, arguments))
        for work, arguments in SPARSE_JOBS.items()
    ),
]
