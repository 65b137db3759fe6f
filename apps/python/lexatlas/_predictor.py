"""Classifiers and regressors, whatever their solver."""

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import logit
from sklearn.base import ClassifierMixin, RegressorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import check_is_fitted, validate_data

from lexatlas import _core, _tables
from lexatlas._columns import items, matrix, targets
from lexatlas._estimator import Array, Estimator, told
from lexatlas._evaluation import Evaluation
from lexatlas._fields import cells_of
from lexatlas._inputs import Data, is_missing, label_name, labels_named, settings, vectors

if TYPE_CHECKING:
    from pandas import DataFrame

ClassWeight: TypeAlias = Mapping[Any, float] | Literal["balanced"] | None
USUAL_RATE = 0.05
# The margin of a class that weighs 0.
NEVER = -1e9


class Predictor(Estimator):
    _kind = _core.Model
    _fitted: _core.Model
    # What a search, or one for suspects, sets for a single fit.
    _overrides: Mapping[str, object] = MappingProxyType({})

    @property
    def description_(self) -> dict[str, Any]:
        """The settings in force, and under "training" how they did on held-out examples."""
        check_is_fitted(self)
        return dict(json.loads(self._fitted.describe()))

    def evaluate(
        self,
        X: Data,
        y: Any = None,
        *,
        precisions: Sequence[float] = (0.9, 0.95, 0.99),
        reject: bool | float = False,
    ) -> Evaluation:
        """As `lexatlas evaluate`. `reject` may be the rate. Files have their own labels."""
        check_is_fitted(self)
        documents = self._documents(X)
        if y is not None:
            documents.labels = self._label_lists(targets(y))
        chosen = settings(
            _core.EvaluationSettings,
            precisions=list(precisions),
            reject=USUAL_RATE if reject is True else reject or None,
        )
        return Evaluation(
            told(self._fitted.evaluate(documents, chosen, self._run())), self._named()
        )

    def strongest_terms(self, count: int = 8) -> "DataFrame":
        """For a linear model: the terms, or features from 1, that speak most for each class."""
        check_is_fitted(self)
        if count < 1:
            raise ValueError(f"count: {count} is not 1 or more")
        if not (classes := self._fitted.strongest_terms(count)):
            raise ValueError("only a linear model has strongest terms")
        named = self._named()
        labels = [named[name] for name in self._fitted.classes()] or [None]
        rows = [
            (label, word.word, word.weight)
            for label, words in zip(labels, classes, strict=True)
            for word in words
        ]
        return _tables.frame(rows, ("label", "term", "weight"))

    def _named(self) -> dict[str, Any]:
        """The classes, by the library's names for them."""
        return {
            label_name(label): label for label in getattr(self, "classes_", np.empty(0)).tolist()
        }

    def _label_lists(self, y: Any) -> list[list[str]]:
        return [[] if is_missing(value) else [repr(float(value))] for value in np.ravel(y)]

    def _refitted(self, overrides: Mapping[str, object], X: Data, y: Any, **more: Any) -> Self:
        """A copy, fitted with other settings of the library's."""
        copy: Self = clone(self)
        copy._overrides = overrides
        copy.fit(X, y, **more)
        del copy._overrides
        return copy

    def _settings(self) -> dict[str, object]:
        """The members of the library's `ModelSettings`."""
        raise NotImplementedError

    def _documents(self, X: Data) -> _core.Documents:
        return vectors(validate_data(self, matrix(X), accept_sparse="csr", reset=False))

    def _train(self, documents: _core.Documents, **more: object) -> _core.Model:
        given = self._settings() | more | dict(self._overrides)
        for name, field in (("groups", "group_field"), ("times", "time_field")):
            if (column := given.pop(name, None)) is not None:
                if len(cells := cells_of(column)) != len(documents.labels):
                    raise ValueError(
                        f"{name} must have a value for each example, and has {len(cells)}"
                    )
                documents.add_field(f"({name})", cells)
                given[field] = f"({name})"
        model = told(
            _core.Model.train(documents, settings(_core.ModelSettings, **given), self._run())
        )
        self.summary_ = model.report().summary
        return model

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
        rows, values = validate_data(
            self, matrix(X), targets(y), accept_sparse="csr", y_numeric=True
        )
        documents = vectors(rows)
        documents.labels = [[repr(float(value))] for value in values]
        self._adopt(self._train(documents, regression=True))
        return self

    def predict(self, X: Data) -> Array:
        return np.array(self._answers(X).scores)

    def score(self, X: Data, y: Any, sample_weight: Any = None) -> float:
        return float(super().score(X, targets(y), targets(sample_weight)))


class Classifier(ClassifierMixin, Predictor):
    class_weight: ClassWeight
    classes_: Array

    def fit(self, X: Data, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, matrix(X), targets(y), accept_sparse="csr")
        check_classification_targets(labels)
        return self._fit(vectors(rows), labels[:, None], np.unique(labels))

    def predict(self, X: Data) -> Array:
        best = [classes[0] for classes in self._answers(X).classes]
        return np.asarray(self.classes_[self._places[best]])

    def score(self, X: Data, y: Any, sample_weight: Any = None) -> float:
        return float(super().score(X, targets(y), targets(sample_weight)))

    def suspects(self, X: Data, y: Any = None, **fit_params: Any) -> "DataFrame":
        """The examples whose label is probably wrong, the surest first. `document` is the row.

        It fits a copy of the estimator, which therefore need not be fitted, and stays as it is.
        """
        copy = self._refitted({"find_suspects": True}, X, y, **fit_params)
        named = copy._named()
        columns = ("document", "id", "label", "label_score", "suggested", "suggested_score", "text")
        rows = [
            _tables.members(one, columns)
            | {"label": named.get(one.label, one.label), "suggested": named[one.suggested]}
            for one in copy._fitted.report().suspects
        ]
        return _tables.frame(rows, columns)

    def explanations(self, X: Data) -> "DataFrame":
        """For a linear model: a row for each word, or feature from 1, that decided a document."""
        check_is_fitted(self)
        rows = [
            (document, word.word, word.weight)
            for document, why in enumerate(
                told(self._fitted.explain(self._documents(X), self._run()))
            )
            for word in why.words
        ]
        return _tables.frame(rows, ("document", "word", "weight"))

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
        return self._by_class(self._answers(X))

    def _by_class(self, answers: _core.Answers) -> Array:
        found = answers.scores.reshape(-1, len(self._places))
        absent = 0.0 if self._fitted.is_calibrated() else NEVER
        scores = np.full((len(found), len(self.classes_)), absent)
        scores[:, self._places] = found
        return scores

    def _label_lists(self, y: Any) -> list[list[str]]:
        if not isinstance(y, list) and is_multilabel(y):
            y = [self.classes_[row].tolist() for row in sparse.lil_array(y).rows]
        elif getattr(y, "ndim", 1) == 2:
            y = np.ravel(y)
        several = (list, tuple, set, np.ndarray)
        lists = (some if isinstance(some, several) else [some] for some in items(y))
        return [[label_name(label) for label in some if not is_missing(label)] for some in lists]

    def _weighing(self, classes: Sequence[str] = ()) -> dict[str, object]:
        weights = self.class_weight
        if not isinstance(weights, Mapping):
            return {"balanced": True} if weights == "balanced" else {"class_weights": weights}
        named = {label_name(label): weight for label, weight in weights.items()}
        if sum(named.get(name) != 0 for name in classes) == 1:
            # A model has two classes at least, so one that all but vanishes stands in for none.
            named = {name: weight or 1e-9 for name, weight in named.items()}
        return {"class_weights": named}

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
        self._fitted = self._train(documents, **self._weighing([*names.values()]), **more)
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
