"""From what users hold to the library's documents and settings."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar, Union

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lexatlas import _core
from lexatlas._columns import (
    borrowed_texts,
    is_arrow,
    is_column,
    is_frame,
    items,
    matrix,
    named_columns,
    on_host,
)

Texts: TypeAlias = Iterable[str | bytes | None]
Matrix: TypeAlias = ArrayLike | sparse.spmatrix | sparse.sparray
Data: TypeAlias = Union[Texts, Matrix, "Stored", "WithVectors"]
Settings = TypeVar("Settings")


def settings(kind: type[Settings], **values: object) -> Settings:
    """What is None keeps the library's default."""
    made = kind()
    for name, value in values.items():
        try:
            if value is not None:
                setattr(made, name, value.item() if isinstance(value, np.generic) else value)
        except TypeError:
            raise ValueError(f"{name}: {value!r} is of the wrong type or sign") from None
    return made


def listed(names: str | list[str] | None) -> list[str] | None:
    return [names] if isinstance(names, str) else names


def is_missing(value: object) -> bool:
    """None, or the NaN or NA of pandas."""
    return not isinstance(value, str) and str(value) in ("None", "nan", "<NA>")


def _encoded(text: object) -> bytes:
    if isinstance(text, str):
        return text.encode(errors="replace")
    if isinstance(text, bytes):
        return text
    if is_missing(text):
        return b""
    raise ValueError(f"a text must be a string, not {type(text).__name__}")


class Stored(ABC):
    """Documents that the library reads for itself."""

    @abstractmethod
    def _documents(self) -> _core.Documents: ...

    @abstractmethod
    def _texts(self) -> list[str]: ...


@dataclass(frozen=True)
class WithVectors:
    """Texts with their own embeddings, which stand in for an encoder. It goes wherever texts do."""

    texts: Texts | Stored
    vectors: ArrayLike


def _maps_to_columns(X: object) -> bool:
    return isinstance(X, dict) and all(map(is_column, X.values()))


def listed_texts(X: Data) -> list[bytes]:
    """A missing value is an empty text. The columns of a table are joined."""
    if isinstance(X, WithVectors):
        return listed_texts(X.texts)
    if isinstance(X, Stored):
        return listed_texts(X._texts())
    if hasattr(X, "collect_schema") and not is_frame(X):
        raise ValueError("expected a list of texts, not a lazy frame; collect it first")
    if isinstance(X, str | bytes):
        raise ValueError(
            "expected a list of texts, not one string; put it in a list, or a path in Files"
        )
    if (is_frame(X) and is_arrow(X)) or _maps_to_columns(X):
        columns = [listed_texts(column) for column in named_columns(X).values()]
        return [b"\n".join(row) for row in zip(*columns, strict=True)]
    if not isinstance(X, Iterable) or sparse.issparse(X):
        raise ValueError(f"expected a list of texts, not {type(X).__name__}")
    if getattr(X, "ndim", 1) == 2:
        return [b"\n".join(map(_encoded, row)) for row in np.asarray(X)]
    return [_encoded(text) for text in items(X)]


def with_vectors_of(documents: _core.Documents, *parts: Data) -> _core.Documents:
    """Adds the vectors of those parts that have them."""
    given = [matrix(X.vectors) for X in parts if isinstance(X, WithVectors)]
    if rows := [np.asarray(some, np.float32) for some in given]:
        if any(some.ndim != 2 or some.size == 0 for some in rows):
            raise ValueError("expected the vectors as a matrix, with a row for each text")
        dense = np.ascontiguousarray(np.concatenate(rows) if len(rows) > 1 else rows[0])
        documents.set_embeddings(dense.shape[1], dense.reshape(-1))
    return documents


def texts(X: Data) -> _core.Documents:
    if isinstance(X, WithVectors):
        return with_vectors_of(texts(X.texts), X)
    if isinstance(X, Stored):
        return X._documents()
    if column := borrowed_texts(X):
        return _core.Documents.of_column(column)
    return _core.Documents.of_texts(listed_texts(X))


def stored_in(X: Data) -> Stored | None:
    source = X.texts if isinstance(X, WithVectors) else X
    return source if isinstance(source, Stored) else None


def vectors(validated: Matrix) -> _core.Documents:
    if not sparse.issparse(validated):
        dense = np.ascontiguousarray(validated, dtype=np.float32)
        return _core.Documents.of_dense(dense.shape[1], dense.reshape(-1))
    rows: Any = sparse.csr_array(validated)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return _core.Documents.of_vectors(
        rows.shape[1],
        rows.indptr.astype(np.uint64),
        rows.indices.astype(np.uint32),
        np.ascontiguousarray(rows.data, dtype=np.float32),
    )


def _holds_texts(X: Any) -> bool:
    """By its first rows."""
    if sparse.issparse(X):
        return False
    first = X.head(100) if hasattr(X, "head") else X[:100] if is_arrow(X) else X
    first = matrix(first)
    if isinstance(first, np.ndarray) and first.dtype.kind in "biuf":
        return False
    cells = np.asarray(first, dtype=object)
    return cells.ndim < 2 or any(isinstance(cell, str | bytes) for cell in cells[:100].flat)


def texts_or_vectors(X: Data, validate: Callable[[Any], Matrix]) -> _core.Documents:
    if isinstance(X, WithVectors | Stored):
        return texts(X)
    rows: Any = list(X) if isinstance(X, Iterator) else on_host(X)
    if not _holds_texts(rows):
        return vectors(validate(matrix(rows)))
    return texts(np.asarray(rows, dtype=object) if _lists_rows(rows) else rows)


def _lists_rows(X: object) -> bool:
    return isinstance(X, list | tuple) and len(X) > 0 and isinstance(X[0], list | tuple)


def label_name(label: object) -> str:
    """A label as a file would spell it."""
    if isinstance(label, Real) and not isinstance(label, Integral) and float(label).is_integer():
        label = int(float(label))
    if label == "":
        raise ValueError("a label is empty; leave that document out")
    return str(label)


def labels_named(names: list[str]) -> np.ndarray[Any, Any]:
    """A stored model's classes: integers if all are spelled as such."""
    whole = all(name.removeprefix("-").isdecimal() and name == str(int(name)) for name in names)
    return np.array([int(name) for name in names] if whole else names)
