"""TF-IDF and maps beside scikit-learn, PyTorch, Somoclu and sparse-som."""

import json
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import partial

from harness import BOTH, CPU, GPU, Bench, Case, Result
from runs import Run, run

NEWS = "20news_train.jsonl 20news_test.jsonl"
AG_NEWS = "agnews_test.jsonl agnews_train_sample.jsonl"


def quality(bench: Bench) -> dict[str, float]:
    with open(bench.folder / "map/map.json", encoding="utf-8") as lines:
        line = next(line for line in lines if line.startswith('"quality"'))
    return dict(json.loads("{" + line.rstrip(",\n") + "}")["quality"])


def training_seconds(ours: Run, device: str) -> float:
    """The last epoch's search is the stage `place`."""
    return ours.stages[f"map ({device})"] + ours.stages[f"place ({device})"]


def cluster(inputs: str, clusters: int, with_peer: bool, bench: Bench, device: str) -> Result:
    runs, qualities = [], []
    for seed in (1, 2, 3):
        arguments = f"cluster {inputs} -o map --clusters {clusters} --seed {seed}"
        runs.append(bench.ours(arguments, device, repeats=1))
        qualities.append(quality(bench))
    ours = sorted(runs, key=lambda each: each.seconds)[1]
    nmi, at_home = (
        statistics.mean(q[name] for q in qualities) for name in ("nmi", "region_agreement")
    )
    peer = bench.peer(f"scikit-learn cluster {inputs}") if with_peer else None
    theirs = f", {peer.number('NMI'):.3f}" if peer else ""
    answers = f"NMI {nmi:.3f}{theirs}; {at_home:.1%} in their own region"
    return Result(ours, peer, answers, not peer or nmi >= peer.number("NMI"))


def large_collection(name: str, repeats: int, bench: Bench, device: str) -> Result:
    ours = bench.ours(f"cluster {name} -o map", device, repeats)
    model, page = (
        (bench.folder / f"map/map.{kind}").stat().st_size / 1e6 for kind in ("model", "html")
    )
    memory = ours.peak_memory / 2**30
    return Result(
        ours, answers=f"model {model:.0f} MB, page {page:.0f} MB; {memory:.1f} GiB of memory"
    )


def pytorch(bench: Bench, device: str) -> Result:
    run([bench.program, "vectorize", "1m.jsonl", "--min-df", "5", "-o", "som.npz"], bench.folder)
    ours = bench.ours("cluster som.npz -o map --map 64x64 --grid rect", device)
    ours.seconds = training_seconds(ours, device)
    cosine, error = 1 - quality(bench)["quantization_error"], quality(bench)["topographic_error"]
    peer = bench.peer("torch_som.py som.npz 64")
    if not peer:
        return Result(ours, answers=f"cosine {cosine:.4f}; topographic error {error:.3f}")
    their_cosine, their_error = peer.number("mean cosine"), peer.number("topographic error")
    answers = (
        f"cosine {cosine:.4f}, {their_cosine:.4f}; topographic error {error:.3f}, {their_error:.3f}"
    )
    agree = cosine >= 0.99 * their_cosine and error <= their_error + 0.02
    return Result(ours, Run(peer.number("64x64:"), ""), answers, agree)


def sparse_som(bench: Bench, device: str) -> Result:
    ours = bench.ours("cluster 20news.svm -o map --map 32x32 --grid rect", device)
    ours.seconds = training_seconds(ours, device)
    # One epoch is taken off, and with it the peer's reading and setting up.
    long, short = (bench.peer(f"sparse-bsom -i 20news.svm -x 32 -y 32 -T {n}") for n in (21, 1))
    return Result(ours, Run(long.seconds - short.seconds, "") if long and short else None)


def tfidf(name: str, bench: Bench, device: str) -> Result:
    """Ours from the start of the process, reading included; the peer's `fit_transform` alone."""
    ours = bench.ours(f"vectorize {name} -o vectors.npz --min-df 5", device)
    memory = f"{ours.peak_memory / 2**30:.2f} GiB of memory"
    ours.seconds -= ours.stages["write (cpu)"]
    peer = bench.peer("scikit-learn tfidf 1m.jsonl")
    mine = (bench.folder / "vectors.npz.vocab").read_bytes().count(b"\n")
    if not peer:
        return Result(ours, answers=f"{mine:,} terms; {memory}")
    # Words are found by other rules, so the vocabularies can only be alike.
    theirs = int(peer.number("terms"))
    answers = f"{mine:,} terms, {theirs:,}; {memory}"
    return Result(ours, Run(peer.number("seconds"), ""), answers, abs(mine / theirs - 1) < 0.2)


def purity(units: Iterable[Hashable], labels: Iterable[str]) -> float:
    """The share of documents that have the commonest label on their unit."""
    counts: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for unit, label in zip(units, labels, strict=True):
        counts[unit][label] += 1
    return sum(max(c.values()) for c in counts.values()) / sum(c.total() for c in counts.values())


def somoclu(bench: Bench, device: str) -> Result:
    """Both sides' time is that of training alone, on the same vectors."""
    terms = "20news_train.jsonl"
    ours = bench.ours(f"cluster {terms} -o map --clusters 20 --map 32x32 --grid rect", device)
    ours.seconds = training_seconds(ours, device)
    run([bench.program, "vectorize", terms, "--model", "map", "-o", "som.libsvm"], bench.folder)
    labels = [line.split()[0] for line in (bench.folder / "som.libsvm").read_text().splitlines()]
    documents = json.loads((bench.folder / "map/map.json").read_text())["documents"]
    mine = purity((document["unit"] for document in documents), labels)
    peer = bench.peer("somoclu -k 2 -e 20 -x 32 -y 32 -v 2 som.libsvm som")
    if not peer:
        return Result(ours, answers=f"unit purity {mine:.3f}")
    epochs = sum(map(float, re.findall(r"Time for epoch \d+: ([\d.]+)", peer.output)))
    lines = (bench.folder / "som.bm").read_text().splitlines()[2:]
    theirs = purity((tuple(line.split()[1:]) for line in lines), labels)
    return Result(ours, Run(epochs, ""), f"unit purity {mine:.3f}, {theirs:.3f}", mine >= theirs)


CASES = [
    Case("1M documents, JSON Lines to TF-IDF", "scikit-learn", BOTH, partial(tfidf, "1m.jsonl")),
    Case("1M documents, CSV to TF-IDF", "scikit-learn", BOTH, partial(tfidf, "1m.csv")),
    Case("20 Newsgroups, cluster", "scikit-learn", BOTH, partial(cluster, NEWS, 20, True)),
    Case("AG News, cluster", "scikit-learn", BOTH, partial(cluster, AG_NEWS, 4, True)),
    Case("Reddit, cluster", "", BOTH, partial(cluster, "reddit_train.jsonl", 120, False)),
    Case("1M documents, cluster", "", GPU, partial(large_collection, "1m.jsonl", 3)),
    Case("10M documents, cluster", "", GPU, partial(large_collection, "10m.jsonl", 1)),
    Case("1M documents, 64x64 map, training alone", "PyTorch", GPU, pytorch),
    Case("20 Newsgroups, 32x32 map, training alone", "Somoclu", BOTH, somoclu),
    Case("20news.svm, 32x32 map, training alone", "sparse-som", CPU, sparse_som),
]
