"""One class against one. Pairs are in the order (0, 1), (0, 2), ..., (1, 2), ..."""

from typing import Any

import numpy as np
from scipy import sparse

from lexatlas._estimator import Array


def pair_coefficients(dual_coef: Array, class_sizes: Array) -> Any:
    """Pairs x support vectors, from LIBSVM's layout, where each has a row for every other class."""
    classes = len(dual_coef) + 1
    first, second = np.triu_indices(classes, 1)
    pair_of = np.zeros((classes, classes - 1), dtype=int)
    pair_of[first, second - 1] = pair_of[second, first] = np.arange(len(first))
    pairs = np.repeat(pair_of[: len(class_sizes)], class_sizes, axis=0)
    starts = np.arange(len(pairs) + 1) * (classes - 1)
    matrix = sparse.csc_array(
        (dual_coef.T.flatten(), pairs.ravel(), starts), shape=(len(first), len(pairs))
    )
    matrix.eliminate_zeros()
    return matrix


def class_totals(for_first: Array, for_second: Array, classes: int) -> Array:
    """Samples x classes: the sum of what each class gets from its pairs."""
    totals = np.zeros((len(for_first), classes))
    start = 0
    for first in range(classes - 1):
        pairs = slice(start, start + classes - 1 - first)
        totals[:, first] += for_first[:, pairs].sum(axis=1)
        totals[:, first + 1 :] += for_second[:, pairs]
        start = pairs.stop
    return totals


def votes(decisions: Array, classes: int) -> Array:
    return class_totals(decisions > 0, decisions <= 0, classes)


def votes_with_margins(decisions: Array, classes: int) -> Array:
    """The margins are squeezed to under a third of a vote, so that they only break ties."""
    margins = class_totals(decisions, -decisions, classes)
    wins = class_totals(decisions >= 0, decisions < 0, classes)
    return np.asarray(wins + margins / (3 + 3 * np.abs(margins)))
