"""`update` beside clustering afresh, and the trends that a map finds."""

import csv
import json
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from harness import BOTH, GPU, Bench, Case, Result
from meaning_cases import SETS
from runs import Run

Record = dict[str, Any]


class Maps:
    """Maps parts of one set. `options` are for the first map of a line, and for fresh ones."""

    def __init__(self, name: str, options: str, bench: Bench, device: str) -> None:
        self.options, self.bench, self.device = options, bench, device
        self.records: list[Record] = [
            json.loads(line)
            for part in SETS[name][:2]
            for line in (bench.folder / part).read_bytes().splitlines()
        ]
        self.draw = random.Random(1)
        self.draw.shuffle(self.records)

    def run(self, command: str, records: list[Record]) -> tuple[Run, Record]:
        """`command` reads part.jsonl, and this returns the map.json that it writes."""
        folder = self.bench.folder
        (folder / "part.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
        done = self.bench.ours(f"{command} part.jsonl -o living", self.device, repeats=1)
        return done, json.loads((folder / "living/map.json").read_bytes())

    def cluster(self, records: list[Record], more: str = "") -> tuple[Run, Record]:
        return self.run(f"cluster {self.options} {more}", records)

    def update(self, records: list[Record]) -> tuple[Run, Record]:
        return self.run("update living", records)

    def afresh(self, like: Record) -> tuple[Run, Record]:
        count = sum(cluster["size"] > 0 for cluster in like["clusters"])
        return self.cluster(self.records, f"--clusters {count}")


def kept(before: Record, after: Record) -> float:
    now = {each["id"]: each["cluster"] for each in after["documents"]}
    placed = [each for each in before["documents"] if each["cluster"] is not None]
    return sum(now[each["id"]] == each["cluster"] for each in placed) / len(placed)


def new_clusters(atlas: Record) -> set[int]:
    return {cluster["id"] for cluster in atlas["clusters"] if cluster["status"] == "new"}


def beside(atlas: Record, fresh: Record) -> str:
    return f"NMI {atlas['quality']['nmi']:.3f}, {fresh['quality']['nmi']:.3f}"


def from_half(maps: Maps) -> Result:
    _, before = maps.cluster(maps.records[::2])
    ours, after = maps.update(maps.records)
    peer, fresh = maps.afresh(after)
    answers = f"{kept(before, after):.1%} kept; {len(new_clusters(after))} new"
    return Result(ours, peer, f"{answers}; {beside(after, fresh)}")


def late_classes(maps: Maps) -> Result:
    classes = sorted({each["label"] for each in maps.records})
    late = set(maps.draw.sample(classes, max(len(classes) // 10, 1)))
    _, before = maps.cluster([each for each in maps.records[::2] if each["label"] not in late])
    ours, after = maps.update(maps.records)
    new = new_clusters(after)
    cells = Counter(
        (record["label"] in late, placed["cluster"] in new)
        for record, placed in zip(maps.records, after["documents"], strict=True)
    )
    found = cells[True, True]
    return Result(
        ours,
        maps.afresh(after)[0],
        f"{kept(before, after):.1%} kept; {found / (found + cells[True, False]):.1%} found in "
        f"{len(new)} new; {found / max(found + cells[False, True], 1):.1%} pure",
    )


def twelfths(maps: Maps) -> Result:
    _, atlas = maps.cluster(maps.records[: len(maps.records) // 12])
    least, new = 1.0, 0
    for month in range(2, 13):
        before = atlas
        ours, atlas = maps.update(maps.records[: len(maps.records) * month // 12])
        least, new = min(least, kept(before, atlas)), new + len(new_clusters(atlas))
    same = maps.update(maps.records)[1]["documents"] == atlas["documents"]
    peer, fresh = maps.afresh(atlas)
    answers = f"{least:.1%} kept at least; {new} new; {beside(atlas, fresh)}"
    return Result(ours, peer, answers, same)


def date_with_rise(maps: Maps, rising: str) -> None:
    """Dates the records so that this class has three times its share in December."""
    share = sum(each["label"] == rising for each in maps.records) / len(maps.records)
    usual = 1 / 12
    tripled = 3 * share / (1 + 2 * usual)
    for record in maps.records:
        odds = tripled / share if record["label"] == rising else (1 - tripled) / (1 - share)
        month = 12 if maps.draw.random() < usual * odds else maps.draw.randint(1, 11)
        record["day"] = f"2024-{month:02}-{maps.draw.randint(1, 28):02}"


def trends(maps: Maps) -> Result:
    """Up to 20 classes rise, each in its turn. Then the dates are shuffled, 20 times."""

    def ranked() -> list[Record]:
        maps.run("update --time-field day living", maps.records)
        with open(maps.bench.folder / "living/trends.csv", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    ours, atlas = maps.cluster(maps.records)
    homes: dict[str, Counter[int]] = defaultdict(Counter)
    for record, placed in zip(maps.records, atlas["documents"], strict=True):
        homes[record["label"]][placed["cluster"]] += 1
    classes = maps.draw.sample(sorted(homes), min(len(homes), 20))
    firsts = 0
    for rising in classes:
        date_with_rise(maps, rising)
        # A class may lie in two clusters, or share one with others.
        firsts += homes[rising][int(ranked()[0]["cluster"])] >= homes[rising].total() / 4
    alarms = 0
    for _ in range(20):
        days = maps.draw.sample([each["day"] for each in maps.records], len(maps.records))
        for record, day in zip(maps.records, days, strict=True):
            record["day"] = day
        alarms += any(row["trend"] or row["burst"] for row in ranked())
    answers = f"{firsts} of {len(classes)} rank first; {alarms} of 20 shuffles flag anything"
    return Result(ours, answers=answers)


def large(bench: Bench, device: str) -> Result:
    with open(bench.folder / "1m.jsonl", "rb") as lines:
        (bench.folder / "most.jsonl").write_bytes(b"".join(lines.readlines()[:900_000]))
    bench.ours("cluster most.jsonl -o earlier", device, repeats=1)
    ours = bench.ours("update earlier 1m.jsonl -o living", device)
    return Result(ours, bench.ours("cluster 1m.jsonl -o living", device))


def measure(
    story: Callable[[Maps], Result], name: str, options: str, bench: Bench, device: str
) -> Result:
    return story(Maps(name, options, bench, device))


STORIES = {"from half": from_half, "late classes": late_classes, "twelfths": twelfths}
NAMES = ("20 Newsgroups", "AG News", "CLINC")
CASES = [
    *(
        Case(
            f"Update, {name} by {features}, {title}",
            "Afresh",
            BOTH,
            partial(measure, story, name, options),
        )
        for features, options in {"words": "", "meaning": "--meaning"}.items()
        for name in NAMES
        for title, story in STORIES.items()
    ),
    *(Case(f"Trends, {name}", "", BOTH, partial(measure, trends, name, "")) for name in NAMES),
    Case("Update, 1M documents from 900,000", "Afresh", GPU, large),
]
