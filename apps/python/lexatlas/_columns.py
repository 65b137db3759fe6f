"""Other libraries' arrays, columns and tables, known by their protocols and never imported."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lexatlas import _core

_DLPACK_CPU = 1


def is_arrow(X: object) -> bool:
    """Whether it lends its memory by Arrow's interface. Other pandas columns would convert it."""
    if hasattr(X, "iloc") and getattr(getattr(X, "dtype", None), "storage", "") != "pyarrow":
        return False
    return hasattr(X, "__arrow_c_stream__") or hasattr(X, "__arrow_c_array__")


def is_column(X: object) -> bool:
    return isinstance(X, list | tuple) or hasattr(X, "__array__")


def is_frame(X: object) -> bool:
    return hasattr(X, "shape") and hasattr(X, "columns")


def named_columns(table: Any) -> dict[str, Any]:
    """Of a data frame or a mapping. Anything else has none."""
    if hasattr(table, "column_names"):
        return {name: table[name] for name in table.column_names}
    if is_frame(table) or hasattr(table, "keys"):
        return {str(name): table[name] for name in getattr(table, "columns", table)}
    return {}


def on_host(X: Any) -> Any:
    """A DLPack array as NumPy's, which shares its memory unless that is a GPU's. Else `X`."""
    if isinstance(X, np.ndarray) or is_arrow(X) or not hasattr(X, "__dlpack__"):
        return X
    if hasattr(X, "detach"):
        # PyTorch lends no tensor that has a gradient, and NumPy has no bfloat16.
        X = X.detach().cpu()
        X = X.float() if "bfloat16" in str(X.dtype) else X
    try:
        if X.__dlpack_device__()[0] == _DLPACK_CPU:
            return np.from_dlpack(X)
        return np.from_dlpack(X, device="cpu")
    except (BufferError, RuntimeError, TypeError) as error:
        raise ValueError(
            f"cannot read this {type(X).__name__} by DLPack ({error}); make it NumPy's or SciPy's"
        ) from error


def matrix(X: Any) -> Any:
    """What scikit-learn can validate: `X` on the host, or the rows in a column of vectors."""
    X = on_host(X)
    if not is_frame(X) and (is_arrow(X) or hasattr(X, "iloc")):
        rows = np.asarray(X)
        if rows.ndim == 1 and len(rows) > 0 and isinstance(rows[0], np.ndarray | list):
            return np.stack(list(rows))
        return rows
    return X


def items(column: Any) -> Iterable[Any]:
    """A column's values as Python's own, where Arrow and PyTorch would give objects of theirs."""
    if hasattr(column, "to_pylist"):
        return list(column.to_pylist())
    if hasattr(column, "to_list") and not hasattr(column, "iloc"):
        return list(column.to_list())
    values: Iterable[Any] = on_host(column)
    return values


def targets(y: Any) -> Any:
    """Labels, values or weights, in a form that scikit-learn's checks take."""
    return items(y) if is_arrow(y) and not is_frame(y) else on_host(y)


def borrowed_texts(column: object) -> _core.ArrowTexts | None:
    """Nothing unless it is an Arrow column of strings."""
    return _core.ArrowTexts.of(column) if is_arrow(column) and not is_frame(column) else None
