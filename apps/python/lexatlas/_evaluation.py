"""How a model does on labelled documents."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from lexatlas import _core, _tables
from lexatlas._estimator import FilePath

if TYPE_CHECKING:
    from pandas import DataFrame


class Evaluation:
    """What `lexatlas evaluate` finds. It prints as the command does.

    `figures` is the command's JSON, such as "accuracy" and "macro_f1", or "mse" and "mae". The data
    frames are for classifiers.
    """

    def __init__(self, report: _core.EvaluationReport, classes: Mapping[str, object]) -> None:
        self._report, self._classes = report, classes
        self.figures: dict[str, Any] = json.loads(report.json())

    @property
    def classes(self) -> "DataFrame":
        """Each class's precision, recall, F1 and support."""
        rows = [row | {"label": self._label(row["label"])} for row in self._part("classes")]
        return _tables.frame(rows).set_index("label")

    @property
    def confusion(self) -> "DataFrame":
        """True labels down, and predicted ones across."""
        confusion = self._part("confusion")
        labels = [self._label(name) for name in confusion["labels"]]
        table = _tables.frame(confusion["matrix"], labels, index=labels)
        return table.rename_axis(index="label", columns="predicted")

    @property
    def coverage(self) -> "DataFrame":
        """How many are answered, and how well, if scores below a least one are not trusted."""
        return _tables.frame(self._part("by_share"))

    @property
    def thresholds(self) -> "DataFrame":
        """The least score that reaches each precision that was asked for."""
        return _tables.frame(self._part("thresholds"))

    @property
    def mistakes(self) -> "DataFrame":
        """The 100 surest. Documents from memory have the ids 1, 2, 3..."""
        rows = []
        for wrong in self._report.mistakes():
            labels = [self._label(name) for name in wrong.labels]
            label = labels[0] if len(labels) == 1 else labels
            rows.append((wrong.id, label, self._label(wrong.predicted), wrong.score, wrong.text))
        return _tables.frame(rows, ("id", "label", "predicted", "score", "text"))

    def write(self, path: FilePath) -> None:
        """Writes the page of `--html`."""
        self._report.write_page(path)

    def __repr__(self) -> str:
        return self._report.text().rstrip()

    def _label(self, name: str) -> object:
        return self._classes.get(name, name)

    def _part(self, name: str) -> Any:
        if name not in self.figures:
            raise AttributeError("a regressor has no classes; its errors are in `figures`")
        return self.figures[name]
