"""What is compared with which peer, and how their answers must agree."""

import importlib.util
import json
import re
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from runs import Run, extrapolate, run, run_lexatlas

RBF = "-c 4 -g 0.5"
NEWS = "20news_train.jsonl 20news_test.jsonl"


@dataclass
class Result:
    ours: Run
    peer: Run | None = None
    answers: str = ""
    agree: bool = True


@dataclass
class Bench:
    """The folder that holds the data, and the program to time there."""

    folder: Path
    program: str
    repeats: int

    def __post_init__(self) -> None:
        self.peer_runs: dict[str, Run] = {}

    def ours(self, arguments: str, device: str) -> Run:
        command = [self.program, *arguments.split(), "--device", device]
        return run_lexatlas(command, self.folder, self.repeats)

    def find(self, name: str) -> list[str] | None:
        """A peer's command. Our own svm-train link is no peer."""
        if name == "scikit-learn":
            script = str(Path(__file__).with_name("scikit_learn.py"))
            return [sys.executable, script] if importlib.util.find_spec("sklearn") else None
        path = shutil.which(name)
        return [path] if path and Path(path).resolve().name != "lexatlas" else None

    def peer(self, line: str) -> Run | None:
        """Runs a peer once, however many cases ask for it."""
        name, *arguments = line.split()
        command = self.find(name)
        if command and line not in self.peer_runs:
            self.peer_runs[line] = run(command + arguments, self.folder)
        return self.peer_runs.get(line)


def same_objective(ours: Run, peer: Run | None) -> Result:
    mine = ours.number("obj =")
    if not peer:
        return Result(ours, answers=f"objective {mine:.6g}")
    theirs = peer.number("obj =")
    agree = abs(mine - theirs) <= 1e-4 * abs(theirs)
    return Result(ours, peer, f"objective {mine:.6g}, {theirs:.6g}", agree)


def thunder_train(flags: str, memory: int, bench: Bench, device: str) -> Result:
    ours = bench.ours(f"svm-train {flags} ours.model --memory {memory}M", device)
    return same_objective(ours, bench.peer(f"thundersvm-train -m {memory} {flags} peer.model"))


def thunder_pairs(bench: Bench, device: str) -> Result:
    ours = bench.ours(f"svm-train {RBF} reddit.svm ours.model", device)
    command = bench.find("thundersvm-train")
    arguments = f"-m 40000 {RBF} reddit.svm peer.model".split()
    pairs = ours.output.count("obj =")
    peer = command and extrapolate(command + arguments, bench.folder, "obj =", pairs, limit=30)
    return same_objective(ours, peer or None)


def thunder_predict(bench: Bench, device: str) -> Result:
    run([bench.program, "svm-train", *RBF.split(), "20news.svm", "both.model"], bench.folder)
    ours = bench.ours("svm-predict 20news.t both.model ours.out", device)
    peer = bench.peer("thundersvm-predict 20news.t both.model peer.out")
    if not peer:
        return Result(ours, answers=f"accuracy {ours.number('Accuracy =')}%")
    mine, theirs = ((bench.folder / name).read_text().split() for name in ("ours.out", "peer.out"))
    same = sum(a == b for a, b in zip(mine, theirs, strict=True))
    return Result(ours, peer, f"{same} of {len(mine)} labels the same", same >= 0.999 * len(mine))


def thunder_search(bench: Bench, device: str) -> Result:
    grid = "--grid-C 1,2,4,8,16 --grid-gamma 0.125,0.25,0.5,1"
    ours = bench.ours(f"train 20news.svm -o grid --solver smo {grid}", device)
    cells = json.loads((bench.folder / "grid.search.json").read_text())["cells"]
    mine = next(cell["accuracy"] for cell in cells if (cell["C"], cell["gamma"]) == (4, 0.5))
    peer = bench.peer(f"thundersvm-train -m 40000 {RBF} -v 5 20news.svm")
    if not peer:
        return Result(ours, answers=f"that cell: {mine:.3f}")
    # The folds differ, so the accuracies can only be close.
    theirs = peer.number("Cross Accuracy =")
    scaled = Run(peer.seconds * len(cells), peer.output)
    return Result(ours, scaled, f"that cell: {mine:.3f}, {theirs:.3f}", mine > theirs - 0.01)


def libsvm_train(flags: str, bench: Bench, device: str) -> Result:
    ours = bench.ours(f"svm-train {flags} ours.model", device)
    return same_objective(ours, bench.peer(f"svm-train -m 20000 {flags} peer.model"))


def text_classifier(bench: Bench, device: str) -> Result:
    ours = bench.ours("train 20news_train.jsonl -o text --solver smo -C 4 --gamma 0.5", device)
    scores = run([bench.program, "evaluate", "text", "20news_test.jsonl"], bench.folder)
    return Result(ours, answers=f"test accuracy {scores.number('Accuracy')}%")


def cluster(inputs: str, clusters: int, with_peer: bool, bench: Bench, device: str) -> Result:
    ours = bench.ours(f"cluster {inputs} -o map --clusters {clusters}", device)
    if not with_peer:
        return Result(ours)
    peer = bench.peer(f"scikit-learn cluster {inputs}")
    scores = [result.number("NMI") for result in (ours, peer) if result]
    text = "NMI " + ", ".join(f"{score:.3f}" for score in scores)
    return Result(ours, peer, text, scores[0] >= scores[-1])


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
    terms = "20news_train.jsonl --stop-words auto --min-df 3 --max-df 0.6"
    ours = bench.ours(f"cluster {terms} -o map --clusters 20 --map 32x32 --grid rect", device)
    ours.seconds = ours.stages[f"map ({device})"]
    run([bench.program, "vectorize", *terms.split(), "-o", "som.libsvm"], bench.folder)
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


@dataclass
class Case:
    work: str
    peer: str
    devices: tuple[str, ...]
    measure: Callable[[Bench, str], Result]


BOTH = ("cuda", "cpu")
GPU = ("cuda",)
CPU = ("cpu",)
CASES = [
    Case("1M documents, JSON Lines to TF-IDF", "scikit-learn", BOTH, partial(tfidf, "1m.jsonl")),
    Case("1M documents, CSV to TF-IDF", "scikit-learn", BOTH, partial(tfidf, "1m.csv")),
    Case("20 Newsgroups, cluster", "scikit-learn", BOTH, partial(cluster, NEWS, 20, True)),
    Case("20 Newsgroups, 32x32 map, training alone", "Somoclu", BOTH, somoclu),
    Case("1M documents, cluster", "", GPU, partial(cluster, "1m.jsonl", 50, False)),
    Case("20 Newsgroups, train from text", "", BOTH, text_classifier),
    Case(
        "20news.svm, train", "ThunderSVM", GPU, partial(thunder_train, f"{RBF} 20news.svm", 40000)
    ),
    Case("20news.t, predict", "ThunderSVM", GPU, thunder_predict),
    Case("reddit.svm, 120 classes", "ThunderSVM, extrapolated", GPU, thunder_pairs),
    Case("reddit2.svm", "ThunderSVM", GPU, partial(thunder_train, f"{RBF} reddit2.svm", 64000)),
    Case(
        "reddit2.svm in 8 GiB",
        "ThunderSVM",
        GPU,
        partial(thunder_train, f"{RBF} reddit2.svm", 8192),
    ),
    Case(
        "a9a, C=100, gamma=0.5",
        "ThunderSVM",
        GPU,
        partial(thunder_train, "-c 100 -g 0.5 a9a", 40000),
    ),
    Case("20news.svm, 20 cells x 5 folds", "ThunderSVM, one cell x 20", GPU, thunder_search),
    Case("20news.svm, train", "LIBSVM", CPU, partial(libsvm_train, f"{RBF} 20news.svm")),
    Case("a9a, defaults", "LIBSVM", CPU, partial(libsvm_train, "a9a")),
]
