"""Texts to TF-IDF vectors."""

from collections.abc import Iterable
from typing import Any, Literal, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from lexatlas._estimator import Array, parameters
from lexatlas.text._checks import warn
from lexatlas.text._count import CountVectorizer, Rows


class Weights:
    """The weighting as it was at the fit.

    It answers as scikit-learn's TfidfTransformer does, which is what a vectorizer holds in its
    place if scikit-learn pickled it.
    """

    idf_: Array

    def __init__(self, vectorizer: "TfidfVectorizer") -> None:
        self.norm, self.use_idf = vectorizer.norm, vectorizer.use_idf
        self.smooth_idf, self.sublinear_tf = vectorizer.smooth_idf, vectorizer.sublinear_tf

    def fit(self, counts: Rows) -> None:
        """idf = 1 + ln(documents / those with the term). Smoothing adds one that has all terms."""
        if self.use_idf:
            documents, width = counts.shape
            frequencies = np.bincount(counts.indices, minlength=width) + self.smooth_idf
            real = _real_type(counts)
            self.idf_ = 1 + np.log(real(documents + self.smooth_idf) / frequencies.astype(real))

    def transform(self, counts: Rows, copy: bool = True) -> Rows:
        if self.use_idf and len(self.idf_) != counts.shape[1]:
            raise ValueError(f"there are {counts.shape[1]} terms, but {len(self.idf_)} in idf_")
        rows = counts.astype(_real_type(counts), copy=copy)
        values = rows.data
        if self.sublinear_tf:
            np.log(values, out=values)
            values += 1
        if self.use_idf:
            values *= np.take(self.idf_, rows.indices)
        if self.norm is not None:
            sizes = np.diff(rows.indptr)
            parts = np.square(values) if self.norm == "l2" else np.abs(values)
            sums = np.add.reduceat(parts, rows.indptr[:-1][sizes > 0], dtype=float)
            sums[sums == 0] = 1
            values /= np.repeat(np.sqrt(sums) if self.norm == "l2" else sums, sizes[sizes > 0])
        return rows


def _real_type(counts: Rows) -> Any:
    return np.float32 if counts.dtype == np.float32 else np.float64


@parameters
class TfidfVectorizer(CountVectorizer):
    """Texts to a sparse matrix of TF-IDF weights, as by scikit-learn's class of this name."""

    dtype: Any = np.float64
    norm: Literal["l1", "l2"] | None = "l2"
    use_idf: bool = True
    smooth_idf: bool = True
    sublinear_tf: bool = False

    def fit(self, raw_documents: Iterable[Any], y: object = None) -> Self:
        self._fit(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: object = None) -> Rows:
        counts = self._fit(raw_documents)
        return self._tfidf.transform(counts, copy=False)

    def transform(self, raw_documents: Iterable[Any]) -> Rows:
        return self._weights().transform(super().transform(raw_documents), copy=False)

    @property
    def idf_(self) -> Array:
        return self._weights().idf_

    @idf_.setter
    def idf_(self, weights: Array) -> None:
        if not self.use_idf:
            raise ValueError("`idf_` cannot be set when `use_idf=False`.")
        self._validate_vocabulary()
        terms = len(getattr(self, "vocabulary_", weights))
        if len(weights) != terms:
            raise ValueError(
                f"idf_ must have a weight for each of {terms} terms, not {len(weights)}"
            )
        if not hasattr(self, "_tfidf"):
            self._tfidf = Weights(self)
        self._tfidf.idf_ = weights

    def _fit(self, documents: Iterable[Any]) -> Rows:
        if np.dtype(self.dtype).kind != "f":
            warn(f"Only a floating-point 'dtype' should be used. {self.dtype} becomes float64.")
        counts = super().fit_transform(documents)
        self._tfidf = Weights(self)
        self._tfidf.fit(counts)
        return counts

    def _weights(self) -> Weights:
        if not hasattr(self, "_tfidf"):
            raise NotFittedError("The TF-IDF vectorizer is not fitted; call fit first")
        return self._tfidf
