"""What the classifier and the regressor of texts share."""

from typing import Any, Literal

from sklearn.utils import Tags, column_or_1d

from lexatlas import _core
from lexatlas._columns import targets
from lexatlas._estimator import parameters, takes_texts
from lexatlas._fields import Fields, table
from lexatlas._inputs import Data, texts
from lexatlas._meaning import Means
from lexatlas._predictor import Predictor
from lexatlas._terms import Terms


@parameters
class TextModel(Fields, Means, Predictor, Terms):
    solver: Literal["linear", "smo", "lssvm", "lp"] | None = None
    kernel: Literal["rbf", "linear", "polynomial", "sigmoid"] | None = None
    C: float | None = None
    gamma: float | None = None

    def _examples(self, X: Data, sample_weight: Any) -> _core.Documents:
        documents = table(names, X) if (names := self._field_names()) else texts(X)
        if sample_weight is not None:
            documents.weights = column_or_1d(targets(sample_weight), dtype=float).tolist()
        return documents

    def _documents(self, X: Data) -> _core.Documents:
        return table(names, X) if (names := self._fitted.feature_fields()) else texts(X)

    def _settings(self) -> dict[str, object]:
        return {
            "solver": self.solver,
            "kernel": self.kernel,
            "cost": self.C,
            "gamma": self.gamma,
            "terms": self._terms(),
            "meaning": self._meaning(),
            "feature_fields": self._asked_fields(),
        }

    def __sklearn_tags__(self) -> Tags:
        return takes_texts(super().__sklearn_tags__())
