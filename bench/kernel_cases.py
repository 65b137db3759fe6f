"""Kernel SVMs beside ThunderSVM and LIBSVM."""

import json
from dataclasses import replace
from functools import partial

from harness import BOTH, CPU, GPU, Bench, Case, Result
from runs import Run, extrapolate, run

RBF = "-c 4 -g 0.5"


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


def thunder_dense(bench: Bench, device: str) -> Result:
    if not (bench.folder / "dense.svm").exists():
        replace(bench, alone=False).peer("scipy classes dense.svm")
    return thunder_train("-c 4 -g 0.01 dense.svm", 64000, bench, device)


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


CASES = [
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
    Case("200,000 x 100 dense, gamma=0.01", "ThunderSVM", GPU, thunder_dense),
    Case("20news.svm, 20 cells x 5 folds", "ThunderSVM, one cell x 20", GPU, thunder_search),
    Case("20news.svm, train", "LIBSVM", CPU, partial(libsvm_train, f"{RBF} 20news.svm")),
    Case("20news.svm, OpenCL", "LIBSVM", ("opencl",), partial(libsvm_train, f"{RBF} 20news.svm")),
    Case("a9a, defaults", "LIBSVM", CPU, partial(libsvm_train, "a9a")),
]
