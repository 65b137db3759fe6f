"""The search for C and gamma. docs/solvers.md describes its grid."""

import json
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from lexatlas import _tables
from lexatlas._estimator import Array
from lexatlas._inputs import Data
from lexatlas._predictor import Predictor

if TYPE_CHECKING:
    from pandas import DataFrame


def _has(method: str) -> Callable[["Search"], bool]:
    return lambda search: hasattr(getattr(search, "best_estimator_", search.estimator), method)


@dataclass(eq=False, repr=False)
class Search(MetaEstimatorMixin, BaseEstimator):
    """Chooses an estimator's C and gamma by cross-validation, as `lexatlas train --search` does.

    All cells and folds share one table of the kernel. `C` and `gamma` list the values to try.
    Unset, they are a coarse grid and then a finer one. `best_score_` is an accuracy, or a mean
    squared error, and `picture_` is the heat map in SVG.
    """

    estimator: Predictor
    _: KW_ONLY
    C: float | Sequence[float] | None = None
    gamma: float | Sequence[float] | None = None
    folds: int = 5

    def fit(self, X: Data, y: Any = None, *, groups: Any = None, **fit_params: Any) -> Self:
        """Examples that agree in `groups` stay in one fold."""
        if not isinstance(self.estimator, Predictor):
            raise ValueError(
                "Search takes a classifier or regressor from `lexatlas` itself; "
                f"for {type(self.estimator)} use GridSearchCV"
            )
        overrides = {"cost": None, "gamma": None, "folds": self.folds, "groups": groups}
        for name, values in (("costs", self.C), ("gammas", self.gamma)):
            overrides[name] = None if values is None else np.ravel(values).tolist()
        best = self.estimator._refitted(overrides, X, y, **fit_params)
        report = best._fitted.report()
        if not report.search:
            raise ValueError("nothing can be held out, since the examples are all of one group")
        self._found = found = json.loads(report.search)
        self.best_params_ = {
            name: found["best"][name] for name in ("C", "gamma") if found["best"][name]
        }
        self.best_score_ = found["best"][found["metric"]]
        self.best_estimator_ = best.set_params(**self.best_params_)
        self.picture_ = report.search_picture
        return self

    @property
    def results_(self) -> "DataFrame":
        """A row for each cell that was tried."""
        check_is_fitted(self)
        return _tables.frame(self._found["cells"])

    @property
    def classes_(self) -> Any:
        return self._best.classes_

    @property
    def n_features_in_(self) -> Any:
        return self._best.n_features_in_

    def predict(self, X: Data) -> Array:
        return np.asarray(self._best.predict(X))

    @available_if(_has("predict_proba"))
    def predict_proba(self, X: Data) -> Array:
        return np.asarray(self._best.predict_proba(X))

    @available_if(_has("decision_function"))
    def decision_function(self, X: Data) -> Array:
        return np.asarray(self._best.decision_function(X))

    def score(self, X: Data, y: Any, sample_weight: Any = None) -> float:
        return float(self._best.score(X, y, sample_weight))

    @property
    def _best(self) -> Any:
        check_is_fitted(self)
        return self.best_estimator_

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.estimator)
