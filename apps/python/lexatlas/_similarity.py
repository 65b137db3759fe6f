"""Similar documents and duplicates. docs/similar.md describes their parameters."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from lexatlas import _core
from lexatlas._columns import is_arrow, is_frame, items, on_host
from lexatlas._estimator import Estimator, parameters, told
from lexatlas._inputs import Data, settings, stored_in, texts_or_vectors
from lexatlas._meaning import Means
from lexatlas._terms import Terms


@parameters
class _Options(Terms, Means, Estimator):
    """Those for terms, for meaning and for running, as the estimators take them."""

    sublinear_tf: bool = True
    smooth_idf: bool = True

    def of(self, **own: object) -> dict[str, object]:
        terms = self._terms(sublinear=self.sublinear_tf, smooth_idf=self.smooth_idf)
        return own | {"terms": terms, "meaning": self._meaning()}


def _documents(X: Data) -> _core.Documents:
    return texts_or_vectors(X, partial(check_array, accept_sparse="csr"))


def similar(
    X: Data, to: Data, *, top: int = 10, **options: Any
) -> list[tuple[int, float]] | list[list[tuple[int, float]]]:
    """The places in `X` and the cosines of the documents most like `to`, best first.

    `X` holds texts or vectors, and `to` is one more. Several of them give a list for each.
    """
    alone = isinstance(to, str | bytes)
    if not alone and not sparse.issparse(to) and not is_frame(to) and not stored_in(to):
        rows: Any = on_host(to) if hasattr(to, "shape") and not is_arrow(to) else list(items(to))
        to, alone = rows, np.ndim(rows) == 1 and np.asarray(rows).dtype.kind in "biuf"
    queries: Any = [to] if alone else to
    given = _Options(**options)
    chosen = settings(_core.SimilarSettings, **given.of(top=top))
    ranking = told(_core.similar(_documents(X), _documents(queries), chosen, given._run()))
    pairs = list(zip(ranking.documents.tolist(), ranking.scores.tolist(), strict=True))
    lists = [pairs[first:last] for first, last in pairwise(ranking.offsets)]
    return lists[0] if alone else lists


def neighbours(X: Data, *, top: int = 15, **options: Any) -> sparse.csr_array:
    """A square matrix, whose row i has the cosines of the other documents most like document i."""
    given = _Options(**options)
    chosen = settings(_core.SimilarSettings, **given.of(top=top))
    ranking = told(_core.neighbours(_documents(X), chosen, given._run()))
    count = len(ranking.offsets) - 1
    return sparse.csr_array((ranking.scores, ranking.documents, ranking.offsets), (count, count))


def duplicates(
    X: Data, *, min_similarity: float | None = None, exact: bool = False, **options: Any
) -> list[list[int]]:
    """The places in `X` of each group of copies and near copies, among texts or vectors."""
    given = _Options(**options)
    chosen = settings(
        _core.DuplicateSettings, **given.of(min_similarity=min_similarity, exact=exact)
    )
    return told(_core.duplicates(_documents(X), chosen, given._run()))
