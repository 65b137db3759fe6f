"""Tables whose label depends on a real text, a number and a category."""

import csv
import json
import random
from collections.abc import Callable
from functools import partial

from harness import BOTH, Bench, Case, Result

REGIONS = ["north", "south", "east", "west", "overseas"]
Rule = Callable[[str, float, str], str]


def by_votes(subject: str, amount: float, region: str) -> str:
    """Two of three conditions make it urgent. Half of the subjects meet the first."""
    votes = (random.Random(subject).random() < 0.5) + (amount > 5000) + (region in REGIONS[:2])
    return "urgent" if votes >= 2 else "routine"


def by_routes(subject: str, amount: float, region: str) -> str:
    """Two desks take some documents, whatever their subject."""
    if region == "overseas":
        return "overseas desk"
    return "large accounts" if amount > 6500 else subject


def write_table(source: str, target: str, rule: Rule, bench: Bench) -> None:
    """One amount in twenty is missing."""
    draw = random.Random(target)
    with (
        open(bench.folder / source, "rb") as lines,
        open(bench.folder / target, "w", newline="", encoding="utf-8") as file,
    ):
        table = csv.writer(file)
        table.writerow(["text", "amount", "region", "label"])
        for record in map(json.loads, lines):
            amount, region = round(draw.gauss(5000, 1500), 2), draw.choice(REGIONS)
            label = rule(str(record["label"]), amount, region)
            table.writerow([record["text"], amount if draw.random() > 0.05 else "", region, label])


def beside_text(corpus: str, rule: Rule, bench: Bench, device: str) -> Result:
    train, test = (f"{corpus}_{rule.__name__}_{part}.csv" for part in ("train", "test"))
    write_table(next(bench.folder.glob(f"{corpus}_train*.jsonl")).name, train, rule, bench)
    write_table(f"{corpus}_test.jsonl", test, rule, bench)
    ours = bench.ours(f"train {train} --feature-fields amount,region -o fields.model", device)
    tested = bench.ours(f"evaluate fields.model {test} --json", device, repeats=1)
    accuracy = tested.number('"accuracy":')
    peer = bench.peer(f"column_transformer {train} {test}")
    theirs = peer.number("accuracy") if peer else 0
    answers = f"accuracy {accuracy:.3f}" + (f", {theirs:.3f}" if peer else "")
    return Result(ours, peer, answers, accuracy >= theirs - 0.005)


CASES = [
    Case(f"{title} with two fields, {kind}", "scikit-learn", BOTH, partial(beside_text, name, rule))
    for name, title in (("agnews", "AG News"), ("20news", "20 Newsgroups"))
    for kind, rule in (("two classes", by_votes), ("routed", by_routes))
]
# Routed, it would take the peer many minutes.
REDDIT = partial(beside_text, "reddit", by_votes)
CASES.append(Case("Reddit with two fields, two classes", "scikit-learn", BOTH, REDDIT))
