"""What `suggest` gains over chance, what `--reject` catches, and how soon `label` answers."""

import http.client
import json
import random
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness import BOTH, CPU, Bench, Case, Result
from meaning_cases import SETS
from runs import Run, run

Record = dict[str, Any]


def read(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write(path: Path, records: list[Record]) -> None:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def accuracy_from(examples: list[Record], test: str, options: str, bench: Bench, on: str) -> float:
    write(bench.folder / "chosen.jsonl", examples)
    bench.ours(f"train chosen.jsonl -o chosen.model {options}", on, repeats=1)
    command = [bench.program, "evaluate", "chosen.model", test, "--json", "--device", on]
    return run(command, bench.folder).number('"accuracy":')


def suggest(name: str, options: str, bench: Bench, device: str) -> Result:
    """Eight labels a class in four rounds, for which the true labels stand in for a person."""
    train, test, classes = SETS[name]
    records = read(bench.folder / train)
    chosen, drawn = [], []
    for seed in (1, 2, 3):
        known: set[str] = set()
        for _ in range(4):
            pile = [one if one["id"] in known else one | {"label": None} for one in records]
            write(bench.folder / "pile.jsonl", pile)
            asked = f"suggest pile.jsonl -o next.jsonl --count {2 * classes} --seed {seed}"
            ours = bench.ours(f"{asked} {options}", device, repeats=1)
            known |= {one["id"] for one in read(bench.folder / "next.jsonl")}
        examples = [one for one in records if one["id"] in known]
        chosen.append(accuracy_from(examples, test, options, bench, device))
        sample = random.Random(seed).sample(records, len(known))
        drawn.append(accuracy_from(sample, test, options, bench, device))
    answers = f"accuracy {statistics.mean(chosen):.1%}; at random {statistics.mean(drawn):.1%}"
    return Result(ours, answers=answers, agree=sum(chosen) > sum(drawn))


def reject(options: str, bench: Bench, device: str) -> Result:
    bench.ours(f"train clinc_train.jsonl -o clinc.model {options}", device, repeats=1)
    shares = []
    for part in ("outside", "test"):
        ours = bench.ours(f"predict clinc.model clinc_{part}.jsonl --reject -o said.jsonl", device)
        said = read(bench.folder / "said.jsonl")
        shares.append(statistics.mean(one["label"] is None for one in said))
    return Result(ours, answers=f"keeps {1 - shares[1]:.1%}; rejects {shares[0]:.1%} of outside")


def label(bench: Bench, device: str) -> Result:
    """From an answer to the next document, with the model learning all the while."""
    records = random.Random(1).sample(read(bench.folder / "reddit_train.jsonl"), 100_000)
    write(bench.folder / "pile.jsonl", [one | {"label": None} for one in records])
    for earlier in bench.folder.glob("answers.jsonl*"):
        earlier.unlink()
    command = f"label pile.jsonl -o answers.jsonl --port 0 --quiet --device {device}".split()
    waits = []
    start = time.perf_counter()
    with subprocess.Popen(
        [bench.program, *command], cwd=bench.folder, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout
            page = http.client.HTTPConnection(urlsplit(server.stdout.readline().strip()).netloc)
            page.request("GET", "/state")
            state = json.load(page.getresponse())
            ready = time.perf_counter() - start
            for _ in range(300):
                document = state["card"]["document"]
                answer = {"document": document, "labels": [records[document]["label"]]}
                start = time.perf_counter()
                page.request("POST", "/label", json.dumps(answer | {"session": state["session"]}))
                state = json.load(page.getresponse())
                waits.append(time.perf_counter() - start)
                time.sleep(0.1)
        finally:
            server.terminate()
    median = statistics.median(waits)
    answers = f"slowest of {len(waits)}: {1000 * max(waits):.0f} ms; ready in {ready:.1f} s"
    return Result(Run(median, ""), answers=answers, agree=max(waits) < 0.1)


WAYS = {"by meaning": "--meaning", "by words": ""}
CASES = [
    *(
        Case(f"Suggest, {name} {way}", "", BOTH, partial(suggest, name, options))
        for name in ("CLINC", "20 Newsgroups", "AG News")
        for way, options in WAYS.items()
    ),
    *(
        Case(f"Reject, CLINC {way}", "", BOTH, partial(reject, options))
        for way, options in WAYS.items()
    ),
    Case("Label, the next of 100,000 documents", "", CPU, label),
]
