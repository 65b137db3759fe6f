"""Estimators that take texts. docs/python.md describes their parameters."""

from collections.abc import Collection, Mapping
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import check_is_fitted

from lexatlas import _core
from lexatlas._columns import items, targets
from lexatlas._estimator import Array, Estimator, parameters, takes_texts, told
from lexatlas._fields import Fields, table
from lexatlas._files import ties_of
from lexatlas._inputs import (
    Data,
    is_missing,
    label_name,
    listed_texts,
    settings,
    stored_in,
    texts,
    with_vectors_of,
)
from lexatlas._meaning import Means
from lexatlas._predictor import USUAL_RATE, Classifier, ClassWeight
from lexatlas._terms import Terms


def _matrix(rows: _core.Vectors) -> sparse.csr_matrix:
    shape = (len(rows.offsets) - 1, rows.width)
    return sparse.csr_matrix((rows.values, rows.columns, rows.offsets), shape=shape)


@parameters
class TfidfVectorizer(  # type: ignore[call-arg]
    TransformerMixin, Terms, Estimator, auto_wrap_output_keys=None
):
    """Texts in any script to sparse TF-IDF vectors, in single precision."""

    _kind = _core.Tfidf

    sublinear_tf: bool = True
    smooth_idf: bool = True
    norm: Literal["l1", "l2"] | None = "l2"

    def fit(self, X: Data, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Data, y: object = None) -> sparse.csr_matrix:
        terms = self._terms(
            sublinear=self.sublinear_tf, smooth_idf=self.smooth_idf, norm=self.norm or "none"
        )
        fitted, rows = told(_core.Tfidf.fit(texts(X), terms, self._run()))
        self._adopt(fitted)
        return _matrix(rows)

    def transform(self, X: Data) -> sparse.csr_matrix:
        check_is_fitted(self)
        return _matrix(told(self._fitted.transform(texts(X), self._run())))

    def get_feature_names_out(self, input_features: object = None) -> Array:
        check_is_fitted(self)
        return np.array(self._fitted.terms(), dtype=object)

    @property
    def vocabulary_(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.get_feature_names_out())}

    @property
    def idf_(self) -> Array:
        check_is_fitted(self)
        return np.array(self._fitted.idf())

    def __sklearn_tags__(self) -> Tags:
        return takes_texts(super().__sklearn_tags__())


@parameters
class TextClassifier(Fields, Means, Classifier, Terms):
    """What `lexatlas train` makes of texts: it chooses what is left unset, and calibrates.

    `y` holds a label for each text, a list of labels for each, or a matrix of zeros and ones.
    `predict` answers in the same form, with at least one label. A text with none is left out.

    With `classes`, which are labels or a mapping from them to descriptions, `y` may be None. With
    those or `unlabelled`, the texts whose label is missing are learnt from too.

    It tests itself with the texts that agree in `groups` in one fold, or on the latest by `times`.
    """

    C: float | None = None
    class_weight: ClassWeight = None
    search: bool = False
    classes: Collection[Any] | None = None
    with_text: bool = True
    solver: Literal["linear", "smo", "lssvm", "lp"] | None = None
    kernel: Literal["rbf", "linear", "polynomial", "sigmoid"] | None = None
    gamma: float | None = None

    def fit(
        self,
        X: Data,
        y: Any = None,
        sample_weight: Any = None,
        *,
        unlabelled: Data | None = None,
        groups: Any = None,
        times: Any = None,
    ) -> Self:
        if stored_in(X):
            if any(given is not None for given in (y, sample_weight, unlabelled, groups, times)):
                raise ValueError(
                    "Files have their own labels, weights, groups and times; "
                    "name those fields, or `read` the files"
                )
            return self._fit_files(X)
        y, sample_weight = targets(y), targets(sample_weight)
        ties = {"groups": groups, "times": times}
        if unlabelled is not None or self.classes is not None:
            return self._fit_few(
                X, y, sample_weight, () if unlabelled is None else unlabelled, ties
            )
        documents = table(names, X) if (names := self._field_names()) else texts(X)
        if sample_weight is not None:
            documents.weights = column_or_1d(sample_weight, dtype=float).tolist()
        self._indicates = hasattr(y, "shape") and is_multilabel(y)
        self._lists = not self._indicates and _lists_labels(y)
        if self._indicates:
            rows = sparse.lil_array(y).rows
            return self._fit(documents, rows, np.arange(y.shape[1]), **ties)
        if self._lists:
            return self._fit(
                documents, y, np.unique([label for some in y for label in some]), **ties
            )
        labels = column_or_1d(y, warn=True)
        if missing := sum(map(is_missing, labels)):
            raise ValueError(
                f"{missing} of the labels are missing; leave those texts out, or give `unlabelled`"
            )
        check_classification_targets(labels)
        return self._fit(documents, labels[:, None], np.unique(labels), **ties)

    def predict(self, X: Data, *, reject: bool | float = False) -> Array:
        """With `reject`, which may be the rate, a text of no class gets None, or no labels."""
        check_is_fitted(self)
        single = not self._indicates and not self._lists
        if reject is False:
            return super().predict(X) if single else self._several(self._answers(X).classes)
        checked = self._checked(X, USUAL_RATE if reject is True else reject)
        pairs = zip(checked.answers.classes, checked.rejected, strict=True)
        chosen = [[] if rejected else classes for classes, rejected in pairs]
        if not single:
            return self._several(chosen)
        labels = self.classes_[self._places].tolist()
        return np.array([labels[some[0]] if some else None for some in chosen], dtype=object)

    def _several(self, chosen: list[list[int]]) -> Array:
        marks = np.zeros((len(chosen), len(self.classes_)), dtype=int)
        lists = np.empty(len(chosen), dtype=object)
        for row, classes in enumerate(chosen):
            marks[row, self._places[classes]] = 1
            lists[row] = self.classes_[self._places[classes]].tolist()
        return marks if self._indicates else lists

    def score(self, X: Data, y: Any, sample_weight: Any = None) -> float:
        """The share of texts whose labels are all right."""
        found, y, sample_weight = self.predict(X), targets(y), targets(sample_weight)
        if not self._indicates and _lists_labels(y):
            right = [set(a) == set(np.atleast_1d(b)) for a, b in zip(y, found, strict=True)]
            return float(np.average(right, weights=sample_weight))
        return float(accuracy_score(y, found, sample_weight=sample_weight))

    def explain(self, X: Data) -> list[dict[str, Any]]:
        """For each text, the "words" that decided, and with meaning the nearest "examples"."""
        check_is_fitted(self)
        shown = ("id", "label", "similarity", "guessed", "text")
        return [
            {
                "words": [{"word": word.word, "weight": word.weight} for word in why.words],
                "examples": [{key: getattr(one, key) for key in shown} for one in why.examples],
            }
            for why in told(self._fitted.explain(self._documents(X), self._run()))
        ]

    def _described(self) -> Mapping[Any, str | None]:
        classes = () if self.classes is None else self.classes
        return classes if isinstance(classes, Mapping) else dict.fromkeys(items(classes))

    def _named_classes(self) -> list[_core.NamedClass]:
        return [
            settings(_core.NamedClass, label=label_name(label), description=description)
            for label, description in self._described().items()
        ]

    def _fit_files(self, X: Data) -> Self:
        more = ties_of(X) | self._weighing()
        self._adopt(self._train(texts(X), classes=self._named_classes(), **more))
        return self

    def _fit_few(
        self, X: Data, y: Any, sample_weight: Any, unlabelled: Data, ties: dict[str, Any]
    ) -> Self:
        if names := self._field_names():
            documents = (
                table(names, X) if isinstance(unlabelled, tuple) else table(names, X, unlabelled)
            )
            own = table(names, X).size()
        else:
            first = listed_texts(X)
            documents = with_vectors_of(texts(first + listed_texts(unlabelled)), X, unlabelled)
            own = len(first)
        more = documents.size() - own
        if sample_weight is not None:
            documents.weights = column_or_1d(sample_weight, dtype=float).tolist() + [1] * more
        given = [None] * own if y is None else list(column_or_1d(np.array(y, dtype=object)))
        labels = [[] if is_missing(label) else [label] for label in given] + [[]] * more
        ties = {
            name: [*items(some), *[None] * more] for name, some in ties.items() if some is not None
        }
        found = np.unique([*self._described(), *(label for some in labels for label in some)])
        self._indicates = self._lists = False
        return self._fit(
            documents, labels, found, unlabelled=True, classes=self._named_classes(), **ties
        )

    def _adopt(self, fitted: _core.Model) -> None:
        super()._adopt(fitted)
        self._indicates, self._lists = False, fitted.is_multi_label()

    def _documents(self, X: Data) -> _core.Documents:
        return table(names, X) if (names := self._fitted.feature_fields()) else texts(X)

    def _settings(self) -> dict[str, object]:
        return {
            "solver": self.solver,
            "kernel": self.kernel,
            "gamma": self.gamma,
            # Unless a solver is named, the library calibrates wherever it has the labels to.
            "probability": self.solver is not None,
            "cost": self.C,
            "search": self.search,
            "terms": self._terms(),
            "meaning": self._meaning(),
            "with_text": self.with_text,
            "feature_fields": self._asked_fields(),
        }

    def __sklearn_tags__(self) -> Tags:
        tags = takes_texts(super().__sklearn_tags__())
        tags.classifier_tags.multi_label = True
        return tags


def _lists_labels(y: object) -> bool:
    return isinstance(y, Collection) and all(isinstance(some, list | tuple | set) for some in y)
