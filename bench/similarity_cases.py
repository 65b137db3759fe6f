"""Similar documents and duplicates."""

import json
import random
from functools import partial

from harness import BOTH, GPU, Bench, Case, Result

QUERY = "my first loaf of sourdough did not rise"


def similar(bench: Bench, device: str) -> Result:
    return Result(bench.ours(f"similar 1m.jsonl --to {QUERY.replace(' ', ',')}", device))


def plant_copies(bench: Bench, name: str) -> list[str]:
    """Writes planted.jsonl, with copies of texts of twenty words or more. Returns their ids."""
    draw = random.Random(1)
    lines = (bench.folder / name).read_bytes().splitlines(keepends=True)
    originals = []
    for record in map(json.loads, draw.sample(lines, min(len(lines), 5000))):
        words = record["text"].split()
        if len(words) < 20:
            continue
        for place in draw.sample(range(len(words)), len(words) // 20):
            words[place] = f"zz{draw.getrandbits(40):x}"
        copy = {"id": f"copy of {record['id']}", "text": " ".join(words)}
        lines.append(json.dumps(copy).encode() + b"\n")
        originals.append(record["id"])
    (bench.folder / "planted.jsonl").write_bytes(b"".join(lines))
    return originals


def duplicates(name: str, options: str, bench: Bench, device: str) -> Result:
    originals = plant_copies(bench, name)
    ours = bench.ours(f"duplicates planted.jsonl -o groups.jsonl {options}", device)
    with open(bench.folder / "groups.jsonl", "rb") as lines:
        groups = [json.loads(line)["ids"] for line in lines]
    group_of = {member: number for number, group in enumerate(groups) for member in group}
    found = sum(group_of.get(one, -1) == group_of.get(f"copy of {one}") for one in originals)
    answers = (
        f"{found:,} of {len(originals):,} planted copies; {len(groups):,} groups; "
        f"{ours.peak_memory / 2**30:.1f} GiB of memory"
    )
    return Result(ours, answers=answers, agree=found >= 0.98 * len(originals))


def dense_duplicates(bench: Bench, device: str) -> Result:
    import numpy as np

    rows = np.random.default_rng(1).standard_normal((100_000, 384), dtype=np.float32)
    rows[-1000:] = rows[:1000] + rows[-1000:] / 5
    np.save(bench.folder / "planted.npy", rows)
    ours = bench.ours("duplicates planted.npy --exact", device)
    found = ours.output.count('"ids"')
    return Result(ours, answers=f"{found:,} of 1,000 planted copies", agree=found == 1000)


CASES = [
    Case("1M documents, similar", "", BOTH, similar),
    Case("1M documents, duplicates", "", BOTH, partial(duplicates, "1m.jsonl", "")),
    Case("20 Newsgroups, duplicates", "", BOTH, partial(duplicates, "20news_train.jsonl", "")),
    Case("Reddit, duplicates", "", BOTH, partial(duplicates, "reddit_train.jsonl", "")),
    Case(
        "Reddit, duplicates among all pairs",
        "",
        BOTH,
        partial(duplicates, "reddit_train.jsonl", "--exact"),
    ),
    Case("100,000 x 384, duplicates among all pairs", "", GPU, dense_duplicates),
]
