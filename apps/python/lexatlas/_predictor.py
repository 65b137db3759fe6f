"""Classifiers and regressors, whatever their solver."""

import json
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lexatlas import _core
from lexatlas._estimator import Array, Estimator, told
from lexatlas._inputs import Data, label_name, labels_named, settings, vectors

ClassWeight: TypeAlias = Mapping[Any, float] | Literal["balanced"] | None
USUAL_RATE = 0.05


class Predictor(Estimator):
    _kind = _core.Model
    _fitted: _core.Model

    @property
    def description_(self) -> dict[str, Any]:
        """The settings in force, and under "training" how they did on held-out examples."""
        check_is_fitted(self)
        return dict(json.loads(self._fitted.describe()))

    def _settings(self) -> dict[str, object]:
        """The members of the library's `ModelSettings`."""
        raise NotImplementedError

    def _documents(self, X: Data) -> _core.Documents:
        return vectors(validate_data(self, X, accept_sparse="csr", reset=False))

    def _train(self, documents: _core.Documents, **more: object) -> _core.Model:
        chosen = settings(_core.ModelSettings, **self._settings(), **more)
        return told(_core.Model.train(documents, chosen, self._run()))

    def _answers(self, X: Data) -> _core.Answers:
        check_is_fitted(self)
        return told(self._fitted.predict(self._documents(X), self._run()))

    def _adopt(self, fitted: _core.Model) -> None:
        if bool(fitted.classes()) != isinstance(self, Classifier):
            kind = "classifier" if fitted.classes() else "regressor"
            raise ValueError(f"the model is a {kind}, which {type(self).__name__} is not")
        self._fitted = fitted
        if columns := self.description_["columns"]:
            self.n_features_in_ = columns

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Regressor(RegressorMixin, Predictor):
    def fit(self, X: Data, y: ArrayLike) -> Self:
        rows, values = validate_data(self, X, y, accept_sparse="csr", y_numeric=True)
        documents = vectors(rows)
        documents.labels = [[repr(float(value))] for value in values]
        self._adopt(self._train(documents, regression=True))
        return self

    def predict(self, X: Data) -> Array:
        return np.array(self._answers(X).scores)


class Classifier(ClassifierMixin, Predictor):
    class_weight: ClassWeight
    classes_: Array

    def fit(self, X: Data, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(labels)
        return self._fit(vectors(rows), labels[:, None], np.unique(labels))

    def predict(self, X: Data) -> Array:
        best = [classes[0] for classes in self._answers(X).classes]
        return np.asarray(self.classes_[self._places[best]])

    def reject(self, X: Data, rate: float = USUAL_RATE) -> Array:
        """For each document, whether it is of none of the classes.

        `rate` is the share of documents like those that it was trained on that it rejects.
        """
        return np.array(self._checked(X, rate).rejected, dtype=bool)

    def _checked(self, X: Data, rate: float) -> _core.CheckedAnswers:
        check_is_fitted(self)
        return told(self._fitted.predict_or_reject(self._documents(X), rate, self._run()))

    def decision_function(self, X: Data) -> Array:
        """Each class's margin, or the log-odds of its probability. Of two classes, the second's."""
        scores = self._scores(X)
        if self._fitted.is_calibrated():
            scores = logit(scores.clip(1e-300, 1 - 1e-16))
        two = scores.shape[1] == 2 and not self._fitted.is_multi_label()
        return (scores[:, 1] - scores[:, 0]) / 2 if two else scores

    def _gives_probabilities(self) -> bool:
        if self.__sklearn_is_fitted__():
            return self._fitted.is_calibrated()
        return bool(getattr(self, "probability", True))

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Data) -> Array:
        return self._scores(X)

    def _scores(self, X: Data) -> Array:
        found = self._answers(X).scores.reshape(-1, len(self._places))
        scores = np.zeros((len(found), len(self.classes_)))
        scores[:, self._places] = found
        return scores

    def _fit(
        self,
        documents: _core.Documents,
        labels: Iterable[Iterable[Hashable]],
        classes: Array,
        /,
        **more: object,
    ) -> Self:
        if len(classes) < 2:
            raise ValueError("all examples are of one class; a classifier needs two")
        names = {label: label_name(label) for label in classes}
        documents.labels = [[names[label] for label in some] for some in labels]
        weights = self.class_weight
        balanced = weights == "balanced"
        if isinstance(weights, Mapping):
            weights = {label_name(label): weight for label, weight in weights.items()}
        self._fitted = self._train(
            documents, balanced=balanced, class_weights=None if balanced else weights, **more
        )
        self._order(classes)
        return self

    def _adopt(self, fitted: _core.Model) -> None:
        super()._adopt(fitted)
        self._order(np.sort(labels_named(fitted.classes())))

    def _order(self, classes: Array) -> None:
        """The library sorts numerals by value, where NumPy may sort them as strings."""
        places = {label_name(label): place for place, label in enumerate(classes)}
        self.classes_ = classes
        self._places = np.array([places[name] for name in self._fitted.classes()])
