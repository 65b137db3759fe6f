"""The forecaster. docs/forecasting.md describes it."""

import json
import os
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils import column_or_1d

from lexatlas import _core, _tables
from lexatlas._columns import targets
from lexatlas._estimator import Runs, told
from lexatlas._files import Files
from lexatlas._inputs import settings

if TYPE_CHECKING:
    from pandas import DataFrame


class Forecast:
    """What `lexatlas forecast` finds. A notebook shows its plot, which is `svg`.

    `future` and `backtest` are data frames of points with their 95% intervals, and are empty unless
    they were asked for. `figures` has the "model", and the backtest's errors.
    """

    def __init__(self, report: _core.ForecastReport, index: Any) -> None:
        self.figures: dict[str, Any] = json.loads(report.json)
        self.svg, self._summary = report.plot, report.summary
        tested, future = self.figures.pop("backtest", []), self.figures.pop("forecast", [])
        self.backtest, self.future = _points(tested, "actual"), _points(future)
        if index is not None:
            self.backtest.index = index[len(index) - len(tested) :]
            self.future.index = _following(index, len(future))

    def __repr__(self) -> str:
        return "\n".join(self._summary)

    def _repr_svg_(self) -> str:
        return self.svg


def _points(rows: _tables.Rows, *more: str) -> "DataFrame":
    table = _tables.frame(rows, ("time", "value", "lower", "upper", *more))
    return table.set_index("time").rename(columns={"value": "forecast"})


def _even_index(series: object, count: int) -> Any:
    """A pandas Series' dates or periods with their step, or else the points' places."""
    import pandas

    index = getattr(series, "index", None)
    if not isinstance(index, pandas.DatetimeIndex | pandas.PeriodIndex) or count < 3:
        return pandas.RangeIndex(count)
    if isinstance(index, pandas.PeriodIndex):
        even = pandas.period_range(index[0], periods=count, name=index.name)
    elif step := index.freq or index.inferred_freq:
        even = pandas.date_range(index[0], periods=count, freq=step, name=index.name)
    else:
        even = index[:0]
    if not index.is_monotonic_increasing or len(even) != count or (even != index).any():
        raise ValueError(
            "the series' times do not rise evenly; sort or resample it, or take its rows as evenly "
            "spaced with .to_numpy()"
        )
    return even


def _following(index: Any, count: int) -> Any:
    import pandas

    if isinstance(index, pandas.RangeIndex):
        return pandas.RangeIndex(len(index), len(index) + count)
    span = pandas.period_range if isinstance(index, pandas.PeriodIndex) else pandas.date_range
    return span(index[-1], periods=count + 1, freq=index.freq, name=index.name)[1:]


def forecast(
    series: Any,
    horizon: int | None = None,
    *,
    backtest: float | None = None,
    column: str | None = None,
    time_column: str | None = None,
    **options: Any,
) -> Forecast:
    """The next points of a series: evenly spaced numbers with the earliest first, or a file.

    `column` and `time_column` are for a file. The options are `device` and `n_jobs`.
    """
    source: dict[str, object]
    if isinstance(series, str | os.PathLike | Files):
        file = series if isinstance(series, Files) else Files(series)
        if len(paths := file._paths()) != 1:
            raise ValueError("forecast takes one file")
        index, source = None, {"file": paths[0], "reading": file._reading()}
    elif column is not None or time_column is not None:
        raise ValueError("`column` and `time_column` are for a file; give the column itself")
    else:
        values = column_or_1d(targets(series), dtype=np.float64)
        name = getattr(series, "name", None)
        index = _even_index(series, len(values))
        source = {"values": values.tolist(), "name": str(name) if name else None}
    given = settings(_core.TimeSeries, **source, column=column, time_column=time_column)
    chosen = settings(_core.ForecastSettings, horizon=horizon, backtest=backtest)
    return Forecast(told(_core.forecast(given, chosen, Runs(**options)._run())), index)
