"""A map's tables of change as data frames, with the columns of its CSV files."""

from typing import TYPE_CHECKING

from lexatlas import _core

if TYPE_CHECKING:
    from pandas import DataFrame

_NO_TIMES = "this map has no times; give `times` to `fit` or `update`"


def _frame(rows: list[dict[str, object]], lack: str) -> "DataFrame":
    """To `hasattr`, a map must simply lack a table that it does not have."""
    if not rows:
        raise AttributeError(lack)
    import pandas

    return pandas.DataFrame(rows)


def changes(atlas: _core.DocumentMap) -> "DataFrame":
    columns = ("cluster", "label", "change", "status", "previous_size", "size")
    columns_of_flow = ("came", "expected", "left", "examples")
    rows: list[dict[str, object]] = [
        {name: getattr(change, name) for name in columns + columns_of_flow}
        for change in atlas.changes()
    ]
    return _frame(rows, "this map has no changes, which only `update` finds")


def trends(atlas: _core.DocumentMap) -> "DataFrame":
    rows: list[dict[str, object]] = [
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
    return _frame(rows, _NO_TIMES)


def timeline(atlas: _core.DocumentMap) -> "DataFrame":
    clusters = sorted(atlas.trends(), key=lambda trend: (-sum(trend.sizes), trend.cluster))
    curves = [trend.sizes for trend in clusters]
    rows: list[dict[str, object]] = []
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
    return _frame(rows, _NO_TIMES)
