"""Jobs that are shared between devices or ranks, beside the same jobs on one."""

import itertools
import json
import os
import subprocess
from functools import partial

from harness import CPU, GPU, Bench, Case, Result
from runs import Run, run_lexatlas

GRID = "train reddit40.svm -o grid --solver smo --folds 2 --device cpu"
LEAST_SQUARES = "--solver lssvm --grid-C 0.5,1,2,4 --grid-gamma 0.02,0.05,0.1,0.2 --folds 5"
SHARED_GRIDS = {
    "3,000 rows of a9a, LS-SVM, 16 cells x 5 folds": f"a9a-3000 {LEAST_SQUARES}",
    "5,000 rows of a9a, LS-SVM, 16 cells x 5 folds": f"a9a-5000 {LEAST_SQUARES}",
    "20news.svm, linear, 8 cells x 10 folds": (
        "20news.svm --solver linear --grid-C 0.1,0.2,0.3,0.5,0.7,1,1.5,2 --folds 10"
    ),
    "reddit.svm, linear, 4 cells x 5 folds": "reddit.svm --solver linear --grid-C 0.25,0.5,1,2",
}
STREAMED_JOBS = {
    "linear": "train 10m.jsonl -o other --solver linear -C 1",
    "map": "cluster 10m.jsonl -o map",
}
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]


def better_alone(arguments: str, bench: Bench, repeats: int) -> tuple[Run, str]:
    """The CPU is stopped once it has lost."""
    cuda = bench.ours(arguments, "cuda", repeats)
    try:
        cpu = bench.ours(arguments, "cpu", repeats, limit=1.1 * cuda.seconds + 0.2)
    except subprocess.TimeoutExpired:
        return cuda, f"cuda {cuda.seconds:.3g}; cpu stopped"
    better = min(cpu, cuda, key=lambda run: run.seconds)
    return better, f"cuda {cuda.seconds:.3g}; cpu {cpu.seconds:.3g}"


def automatic(verb: str, documents: int, bench: Bench, device: str) -> Result:
    with open(bench.folder / "1m.jsonl", "rb") as lines:
        (bench.folder / "some.jsonl").write_bytes(b"".join(itertools.islice(lines, documents)))
    arguments = f"{verb} some.jsonl -o {verb}"
    repeats = bench.repeats if documents <= 10_000 else 1
    ours = bench.ours(arguments, device, repeats)
    choice = "cuda" if "start (cuda)" in ours.stages else "cpu"
    if bench.alone:
        return Result(ours, answers=f"auto took {choice}")
    better, both = better_alone(arguments, bench, repeats)
    return Result(ours, better, f"{both}; auto took {choice}")


def together(grid: str, bench: Bench, device: str) -> Result:
    lines = (bench.folder / "a9a").read_bytes().splitlines(keepends=True)
    for count in (3000, 5000):
        (bench.folder / f"a9a-{count}").write_bytes(b"".join(lines[:count]))
    arguments = f"train {grid} -o grid"
    ours = bench.ours(arguments, device)
    tasks = ", ".join(f"{worker['device']} {worker['tasks']}" for worker in ours.workers)
    if bench.alone:
        return Result(ours, answers=f"tasks: {tasks}")
    better, both = better_alone(arguments, bench, bench.repeats)
    return Result(ours, better, f"{both}; tasks: {tasks}")


def in_a_quarter(arguments: str, bench: Bench, device: str) -> Result:
    """With memory for a quarter of the input's bytes, beside the same job with all of the GPU's."""
    memory = (bench.folder / "10m.jsonl").stat().st_size // 4 >> 20
    ours = bench.ours(f"{arguments} --memory {memory}M", device, repeats=1)
    answers = f"in {memory} MiB"
    if bench.alone:
        return Result(ours, answers=answers)
    whole = bench.ours(arguments, device, repeats=1)
    pairs = zip(ours.objectives, whole.objectives, strict=True)
    worst = max((abs(mine / theirs - 1) for mine, theirs in pairs), default=0)
    answers += f"; objectives within {worst:.2%}" if ours.objectives else ""
    return Result(ours, whole, answers, worst <= 1e-3 and "warning" not in ours.output)


def on_ranks(cells: str, ranks: list[tuple[str, int]], bench: Bench) -> Run:
    """Each rank has what its command starts with, and its threads."""
    with open(bench.folder / "reddit.svm") as lines:
        first_classes = [line for line in lines if int(line.split()[0]) < 40]
    (bench.folder / "reddit40.svm").write_text("".join(first_classes))
    commands = [
        f"-n 1 {start} {bench.program} {GRID} {cells} --threads {threads} --report report.json"
        for start, threads in ranks
    ]
    return run_lexatlas([*MPIRUN, *" : ".join(commands).split()], bench.folder, 1)


def eight_ranks(bench: Bench, device: str) -> Result:
    cells = "--grid-C 1,2,4 --grid-gamma 0.5,1"
    if bench.alone:
        return Result(on_ranks(cells, [("", 1)] * 8, bench))
    runs, grids = [], []
    for count in (1, 8):
        runs.append(on_ranks(cells, [("", 1)] * count, bench))
        grids.append(json.loads((bench.folder / "grid.search.json").read_text()))
    sent = sum(runs[1].bytes_sent) / 1e6
    return Result(runs[1], runs[0], f"the same grid; {sent:.0f} MB sent", grids[0] == grids[1])


def unequal_ranks(bench: Bench, device: str) -> Result:
    one_core = f"taskset -c {max(os.sched_getaffinity(0))}"
    ranks = [("", 4), ("", 2), ("", 1), (one_core, 1), (one_core, 1)]
    ours = on_ranks("--grid-C 1,4 --gamma 1", ranks, bench)
    ends = [worker["finished"] for worker in ours.workers]
    tasks = ", ".join(str(worker["tasks"]) for worker in ours.workers)
    return Result(ours, answers=f"ends within {1 - min(ends) / max(ends):.1%}; tasks: {tasks}")


CASES = [
    *(
        Case(
            f"auto, {verb}, {count:,} of the 1M documents",
            "The better",
            ("auto",),
            partial(automatic, verb, count),
        )
        for verb in ("cluster", "train")
        for count in (100, 1000, 3000, 10_000, 30_000, 100_000, 1_000_000)
    ),
    *(
        Case(name, "The better", ("cpu,cuda",), partial(together, grid))
        for name, grid in SHARED_GRIDS.items()
    ),
    *(
        Case(f"10M documents, {name}, streamed", "Resident", GPU, partial(in_a_quarter, arguments))
        for name, arguments in STREAMED_JOBS.items()
    ),
    Case("40 classes of reddit.svm, RBF grid, 8 ranks", "One rank", CPU, eight_ranks),
    Case("40 classes of reddit.svm, RBF grid, unequal ranks", "", CPU, unequal_ranks),
]
