"""Rows as the kernel solvers take them, which is in single precision."""

from typing import Any

import numpy as np
from scipy import sparse

from lexatlas._estimator import Array
from lexatlas.svm._machine import dense


def numbered(values: Array) -> Array:
    """A precomputed kernel's rows start with their number."""
    numbers = np.arange(1, len(values) + 1)[:, None]
    return np.concatenate([numbers, values], axis=1, dtype=np.float32)


def variance(rows: Any) -> float:
    """Of all the entries together."""
    if sparse.issparse(rows):
        return float(rows.multiply(rows).mean() - rows.mean() ** 2)
    return float(rows.var())


def far_centre(rows: Any) -> Array | None:
    """The mean of well-filled rows, if it is far enough from 0 to cost digits."""
    filled = rows.count_nonzero() if sparse.issparse(rows) else np.count_nonzero(rows)
    if 2 * filled < rows.shape[0] * rows.shape[1]:
        return None
    values = np.ascontiguousarray(dense(rows))
    centre: Array = values.mean(axis=0)
    mean_square = np.einsum("ij,ij", values, values) / len(values)
    return centre if 3 * np.square(centre).sum() > 2 * mean_square else None


def around(centre: Array | None, rows: Any) -> Any:
    return rows if centre is None else dense(rows) - centre
