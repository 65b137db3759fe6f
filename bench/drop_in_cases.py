"""Unchanged scikit-learn programs under `accelerate`, beside scikit-learn and its Intel extension.

Each is timed as a whole process, with its imports.
"""

import importlib.util
import os
import re
import sys
from functools import cache, partial
from pathlib import Path

from harness import CPU, Bench, Case, Result
from runs import Run, run

PROGRAMS = Path(__file__).with_name("unchanged")
# Each peer's module, and how it starts a script.
PEERS = {"scikit-learn": ("sklearn", ""), "scikit-learn-intelex": ("sklearnex", "-m sklearnex")}


@cache
def timed(launcher: str, line: str, folder: Path, site: Path, repeats: int) -> Run:
    script, *arguments = line.split()
    path = os.pathsep.join([str(site), *sys.path[1:]])
    python = ["env", f"PYTHONPATH={path}", "CUDA_VISIBLE_DEVICES=", sys.executable]
    command = [*python, *launcher.split(), str(PROGRAMS / script), *arguments]
    runs = sorted((run(command, folder) for _ in range(repeats)), key=lambda one: one.seconds)
    return runs[repeats // 2]


def scores_of(outcome: Run) -> list[float]:
    return [float(score) for score in re.findall(r"^scores (.*)", outcome.output, re.M)[0].split()]


def compare(line: str, peer: str, bench: Bench, _: str) -> Result:
    site = Path(bench.program).parents[1] / "site"
    ours = timed("-m lexatlas.accelerate", line, bench.folder, site, bench.repeats)
    mine = scores_of(ours)
    module, launcher = PEERS[peer]
    if bench.alone or not importlib.util.find_spec(module):
        return Result(ours, answers=f"accuracy {mine[-1]:.4f}")
    other = timed(launcher, line, bench.folder, site, 1)
    theirs = scores_of(other)
    apart = max(abs(a - b) for a, b in zip(mine, theirs, strict=True))
    answers = f"accuracy {mine[-1]:.4f}, {theirs[-1]:.4f}; all scores within {apart:.4f}"
    return Result(ours, other, answers, apart <= 0.002)


CASES = [
    Case(f"accelerate: {work}", peer, CPU, partial(compare, line, peer))
    for work, line in [
        ("a9a, SVC in GridSearchCV", "grid_search.py a9a a9a.t 1"),
        ("a9a, the same with n_jobs=-1", "grid_search.py a9a a9a.t -1"),
        (
            "20 Newsgroups, TfidfVectorizer and LinearSVC",
            "text_pipeline.py 20news_train.jsonl 20news_test.jsonl",
        ),
    ]
    for peer in PEERS
]
