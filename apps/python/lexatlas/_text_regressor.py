"""Numbers from texts."""

from typing import Any, Literal, Self

from sklearn.utils import Tags, column_or_1d

from lexatlas import _core
from lexatlas._columns import targets
from lexatlas._estimator import parameters, takes_texts
from lexatlas._fields import Fields, table
from lexatlas._files import ties_of
from lexatlas._inputs import Data, texts
from lexatlas._meaning import Means
from lexatlas._predictor import Regressor
from lexatlas._terms import Terms


@parameters
class TextRegressor(Fields, Means, Regressor, Terms):
    """What `lexatlas train --task regression` makes of texts. One with no value is left out."""

    solver: Literal["smo", "lssvm"] | None = None
    kernel: Literal["rbf", "linear", "polynomial", "sigmoid"] | None = None
    C: float | None = None
    gamma: float | None = None
    epsilon: float | None = None

    def fit(self, X: Data, y: Any = None, sample_weight: Any = None) -> Self:
        documents = table(names, X) if (names := self._field_names()) else texts(X)
        if y is not None:
            documents.labels = self._label_lists(targets(y))
        if sample_weight is not None:
            documents.weights = column_or_1d(targets(sample_weight), dtype=float).tolist()
        self._adopt(self._train(documents, regression=True, **ties_of(X)))
        return self

    def _documents(self, X: Data) -> _core.Documents:
        return table(names, X) if (names := self._fitted.feature_fields()) else texts(X)

    def _settings(self) -> dict[str, object]:
        return {
            "solver": self.solver,
            "kernel": self.kernel,
            "cost": self.C,
            "gamma": self.gamma,
            "epsilon": self.epsilon,
            "terms": self._terms(),
            "meaning": self._meaning(),
            "feature_fields": self._asked_fields(),
        }

    def __sklearn_tags__(self) -> Tags:
        return takes_texts(super().__sklearn_tags__())
