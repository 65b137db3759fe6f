"""Numbers from texts."""

from typing import Any, Self

from lexatlas._columns import targets
from lexatlas._estimator import parameters
from lexatlas._files import ties_of
from lexatlas._inputs import Data
from lexatlas._predictor import Regressor
from lexatlas._text_model import TextModel


@parameters
class TextRegressor(TextModel, Regressor):
    """What `lexatlas train --task regression` makes of texts. One with no value is left out."""

    epsilon: float | None = None

    def fit(self, X: Data, y: Any = None, sample_weight: Any = None) -> Self:
        documents = self._examples(X, sample_weight)
        if y is not None:
            documents.labels = self._label_lists(targets(y))
        self._adopt(self._train(documents, regression=True, epsilon=self.epsilon, **ties_of(X)))
        return self
