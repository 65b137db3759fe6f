"""The tree of topics that `cluster` finds by default, beside the true number of clusters."""

import json
import random
from collections import Counter, defaultdict
from functools import partial
from typing import Any

from harness import BOTH, Bench, Case, Result
from meaning_cases import SETS
from runs import Run


def write_collection(name: str, thinned: bool, bench: Bench) -> list[str]:
    """Writes topics.jsonl, and returns its labels. Thinned, class sizes fall as 1/rank."""
    lines = [
        line
        for part in SETS[name][:2]
        for line in (bench.folder / part).read_bytes().splitlines(keepends=True)
    ]
    if thinned:
        by_class = defaultdict(list)
        for line in lines:
            by_class[json.loads(line)["label"]].append(line)
        draw = random.Random(1)
        classes = draw.sample(list(by_class.values()), len(by_class))
        lines = [
            line
            for rank, own in enumerate(classes, 1)
            for line in draw.sample(own, max(len(own) // rank, 1))
        ]
    (bench.folder / "topics.jsonl").write_bytes(b"".join(lines))
    return [json.loads(line)["label"] for line in lines]


def topics_by_level(atlas: dict[str, Any]) -> list[list[int]]:
    """Each document's topic on each level, from broad to fine; -1 for one that is not placed."""
    levels = [[-1 if each["leaf"] is None else each["leaf"] for each in atlas["documents"]]]
    for level in reversed(atlas["levels"][1:]):
        parents = [topic["parent"] for topic in level["topics"]] + [-1]
        levels.insert(0, [parents[topic] for topic in levels[0]])
    return levels


def connected_share(atlas: dict[str, Any]) -> float:
    """Of the clusters, on a hexagonal grid."""
    owners = {(unit["x"], unit["y"]): unit["cluster"] for unit in atlas["units"]}
    patches: Counter[int] = Counter()
    while owners:
        start, cluster = owners.popitem()
        patches[cluster] += 1
        reached = [start]
        for x, y in reached:
            around = [(x + y % 2 - left, y + down) for left in (0, 1) for down in (-1, 1)]
            for place in [(x - 1, y), (x + 1, y), *around]:
                if owners.get(place) == cluster:
                    del owners[place]
                    reached.append(place)
    return sum(count == 1 for count in patches.values()) / len(atlas["clusters"])


def natural(name: str, thinned: bool, options: str, bench: Bench, device: str) -> Result:
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    def mapped(more: str) -> tuple[Run, dict[str, Any]]:
        ours = bench.ours(f"cluster topics.jsonl -o map {options} {more}", device, repeats=1)
        return ours, json.loads((bench.folder / "map/map.json").read_bytes())

    labels = write_collection(name, thinned, bench)
    at_true = mapped(f"--clusters {SETS[name][2]}")[1]["quality"]["nmi"]
    (ours, atlas), (_, again) = mapped("--seed 1"), mapped("--seed 2")
    best = max(normalized_mutual_info_score(labels, level) for level in topics_by_level(atlas))
    agreement = adjusted_rand_score(
        *(topics_by_level(each)[each["cluster_level"]] for each in (atlas, again))
    )
    counts = "/".join(str(len(level["topics"])) for level in atlas["levels"])
    sizes = [cluster["size"] for cluster in atlas["clusters"]]
    return Result(
        ours,
        answers=f"{len(sizes)} clusters of {counts}; NMI {atlas['quality']['nmi']:.3f}, "
        f"best level {best:.3f}, true number {at_true:.3f}; seeds' ARI {agreement:.2f}; "
        f"sizes {sizes[0] / sizes[-1]:.1f} to 1; {atlas['quality']['region_agreement']:.0%} "
        f"in their own region, {connected_share(atlas):.0%} connected",
    )


CASES = [
    Case(
        f"Topics, {name}{', thinned' * thinned}, by {features}",
        "",
        BOTH,
        partial(natural, name, thinned, options),
    )
    for features, options in {"words": "", "meaning": "--meaning"}.items()
    for thinned in (False, True)
    for name in SETS
]
