"""A map's tables as rows, with the columns of its CSV files, and rows as data frames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from lexatlas import _core

if TYPE_CHECKING:
    from pandas import DataFrame

Rows: TypeAlias = list[dict[str, Any]]


def frame(data: Any, columns: Sequence[Any] | None = None, **more: Any) -> "DataFrame":
    import pandas

    return pandas.DataFrame(data, columns=columns, **more)


def members(record: object, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}


def levels(atlas: _core.DocumentMap) -> list[Rows]:
    return [
        [
            {"id": number, "parent": None if topic.parent < 0 else topic.parent}
            | members(topic, ("label", "name", "split", "size", "terms", "mixed"))
            for number, topic in enumerate(level)
        ]
        for level in atlas.levels()
    ]


def examples(atlas: _core.DocumentMap) -> Rows:
    return [
        {"level": depth, "topic": number} | members(example, ("document", "id", "text"))
        for depth, level in enumerate(atlas.levels())
        for number, topic in enumerate(level)
        for example in topic.examples
    ]


def changes(atlas: _core.DocumentMap) -> Rows:
    columns = ("cluster", "label", "change", "status", "previous_size", "size")
    columns_of_flow = ("came", "expected", "left", "examples")
    return [
        {name: getattr(change, name) for name in columns + columns_of_flow}
        for change in atlas.changes()
    ]


def trends(atlas: _core.DocumentMap) -> Rows:
    return [
        {
            "cluster": trend.cluster,
            "label": trend.label,
            "growth_rank": trend.growth.rank,
            "trend": trend.trend,
            "since": trend.growth.period,
            "size_since": trend.growth.size,
            "share_since": trend.growth.share,
            "share_before": trend.growth.share_otherwise,
            "burst_rank": trend.burst.rank,
            "burst": trend.burst.stands_out,
            "peak": trend.burst.period,
            "size_at_peak": trend.burst.size,
            "share_at_peak": trend.burst.share,
            "share_otherwise": trend.burst.share_otherwise,
        }
        for trend in atlas.trends()
    ]


def timeline(atlas: _core.DocumentMap) -> Rows:
    clusters = sorted(atlas.trends(), key=lambda trend: (-sum(trend.sizes), trend.cluster))
    curves = [trend.sizes for trend in clusters]
    rows: Rows = []
    for period, sizes in zip(atlas.periods(), zip(*curves, strict=True), strict=True):
        total = max(sum(sizes), 1)
        rows += (
            {
                "period": period.start,
                "cluster": trend.cluster,
                "label": trend.label,
                "size": size,
                "share": size / total,
                "incomplete": period.incomplete,
            }
            for trend, size in zip(clusters, sizes, strict=True)
        )
    return rows
