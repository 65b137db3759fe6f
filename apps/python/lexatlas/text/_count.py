"""Texts to counts of their terms."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial
from itertools import pairwise
from numbers import Integral
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_array, metadata_routing

from lexatlas._estimator import Array, parameters, takes_texts
from lexatlas.text import _checks
from lexatlas.text._reading import Reading, tallies_for
from lexatlas.text._tallies import DROPPED, PythonTally, Tally, count_known

Rows: TypeAlias = sparse.csr_matrix | sparse.csr_array


@parameters
class CountVectorizer(Reading, BaseEstimator):
    """Texts to a sparse matrix of counts, as by scikit-learn's class of this name."""

    # The documents are X under another name, and no metadata to be routed.
    __metadata_request__fit: ClassVar = {"raw_documents": metadata_routing.UNUSED}
    __metadata_request__transform: ClassVar = {"raw_documents": metadata_routing.UNUSED}

    max_df: float = 1.0
    min_df: float = 1
    max_features: int | None = None
    vocabulary: Mapping[Any, int] | Iterable[Any] | None = None
    binary: bool = False
    dtype: Any = np.int64

    def fit(self, raw_documents: Iterable[Any], y: object = None) -> Self:
        self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: object = None) -> Rows:
        documents = _checks.checked_documents(raw_documents)
        _checks.check_parameters(self)
        _checks.warn_of_unused(self)
        self._validate_vocabulary()
        analyze = self.build_analyzer()
        _checks.warn_of_stop_words(analyze)
        new_tally = tallies_for(analyze)
        if not self.fixed_vocabulary_:
            return self._learn(new_tally(), documents)
        if self.lowercase:
            _checks.warn_of_capitals(self.vocabulary_)
        return self._finished(count_known(new_tally, documents, self.vocabulary_, self.dtype))

    def transform(self, raw_documents: Iterable[Any]) -> Rows:
        documents = _checks.checked_documents(raw_documents)
        vocabulary = self._check_vocabulary()
        analyze = self.build_analyzer()
        is_short = self.input == "content" and _is_short(documents)
        new_tally = partial(PythonTally, analyze) if is_short else tallies_for(analyze)
        return self._finished(count_known(new_tally, documents, vocabulary, self.dtype))

    def inverse_transform(self, X: Any) -> list[Array]:
        """For each row, the terms that it holds."""
        terms = np.array(self._terms())
        rows = sparse.csr_array(check_array(X, accept_sparse="csr"))
        return [
            terms[rows.indices[first:last][rows.data[first:last] != 0]]
            for first, last in pairwise(rows.indptr)
        ]

    def get_feature_names_out(self, input_features: object = None) -> Array:
        return np.array(self._terms(), dtype=object)

    def _learn(self, tally: Tally, documents: Iterable[Any]) -> Rows:
        unread = iter(documents)
        while tally.read(unread):
            pass
        kept = self._within_limits(tally.frequencies(), tally.documents)
        columns = np.full(tally.size(), DROPPED, np.uint32)
        columns[tally.sorted(kept)] = np.arange(len(kept))
        counts = self._finished(tally.take(columns, len(kept), self.dtype))
        places: Array = columns[kept]
        if self.max_features is not None and len(kept) > self.max_features:
            # Among equal totals scikit-learn keeps those that NumPy's unstable sort puts first.
            totals = np.asarray(counts.sum(axis=0)).ravel()
            best = np.sort(np.argsort(-totals)[: self.max_features])
            chosen = np.isin(places, best)
            counts, kept = counts[:, best], kept[chosen]
            places = np.searchsorted(best, places[chosen])
        self.vocabulary_ = dict(zip(tally.terms(kept), places.tolist(), strict=True))
        return counts

    def _within_limits(self, frequencies: Array, documents: int) -> Array:
        """The numbers of the terms that are neither too rare nor too common."""
        if len(frequencies) == 0:
            raise ValueError("empty vocabulary: the documents hold no terms, or only stop words")
        least, most = (
            limit if isinstance(limit, Integral) else limit * documents
            for limit in (self.min_df, self.max_df)
        )
        if most < least:
            raise ValueError(f"max_df allows {most} documents, and min_df asks for {least}")
        kept = np.flatnonzero((frequencies >= least) & (frequencies <= most))
        if len(kept) == 0:
            raise ValueError("After pruning, no terms remain; lower min_df, or raise max_df")
        return kept.astype(np.uint32)

    def _finished(self, counts: sparse.csr_array) -> Rows:
        if self.binary:
            counts.data[:] = 1
        as_array = get_config().get("sparse_interface") == "sparray"
        return counts if as_array else sparse.csr_matrix(counts)

    def _terms(self) -> list[Any]:
        vocabulary = self._check_vocabulary()
        return sorted(vocabulary, key=vocabulary.__getitem__)

    # These two have scikit-learn's private names, since programs call them to skip `fit`.

    def _validate_vocabulary(self) -> None:
        self.fixed_vocabulary_ = self.vocabulary is not None
        if self.vocabulary is not None:
            self.vocabulary_ = _checks.checked_vocabulary(self.vocabulary)

    def _check_vocabulary(self) -> dict[Any, int]:
        if not hasattr(self, "vocabulary_"):
            self._validate_vocabulary()
        if not hasattr(self, "vocabulary_"):
            raise NotFittedError("Vocabulary not fitted or provided; call fit first")
        if not self.vocabulary_:
            raise ValueError("vocabulary_ is empty")
        return self.vocabulary_

    def __sklearn_tags__(self) -> Tags:
        return takes_texts(super().__sklearn_tags__())


def _is_short(documents: Iterable[Any]) -> bool:
    """Whether Python would count them before the library's threads had started."""
    return (
        isinstance(documents, Collection)
        and len(documents) <= 50
        and all(isinstance(text, str) for text in documents)
        and sum(map(len, documents)) <= 10_000
    )
