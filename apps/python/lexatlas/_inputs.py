"""From what users hold to the library's documents and settings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar, Union

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lexatlas import _core

Texts: TypeAlias = Iterable[str | bytes | None]
Matrix: TypeAlias = ArrayLike | sparse.spmatrix | sparse.sparray
Data: TypeAlias = Union[Texts, Matrix, "WithVectors"]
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


@dataclass(frozen=True)
class WithVectors:
    """Texts with their own embeddings, which stand in for an encoder. It goes wherever texts do."""

    texts: Texts
    vectors: ArrayLike


def listed_texts(X: Data) -> list[bytes]:
    """A missing value is an empty text. The columns of a table are joined."""
    if isinstance(X, WithVectors):
        return listed_texts(X.texts)
    if isinstance(X, str | bytes):
        raise ValueError("expected a list of texts, not one string; put it in a list")
    if not isinstance(X, Iterable) or sparse.issparse(X):
        raise ValueError(f"expected a list of texts, not {type(X).__name__}")
    if getattr(X, "ndim", 1) == 2:
        return [b"\n".join(map(_encoded, row)) for row in np.asarray(X)]
    return [_encoded(text) for text in X]


def with_vectors_of(documents: _core.Documents, *parts: Data) -> _core.Documents:
    """Adds the vectors of those parts that have them."""
    if rows := [np.asarray(X.vectors, np.float32) for X in parts if isinstance(X, WithVectors)]:
        if any(some.ndim != 2 or some.size == 0 for some in rows):
            raise ValueError("expected the vectors as a matrix, with a row for each text")
        dense = np.ascontiguousarray(np.concatenate(rows))
        documents.set_embeddings(dense.shape[1], dense.reshape(-1))
    return documents


def texts(X: Data) -> _core.Documents:
    return with_vectors_of(_core.Documents.of_texts(listed_texts(X)), X)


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


def texts_or_vectors(X: Data, validate: Callable[[Any], Matrix]) -> _core.Documents:
    if isinstance(X, WithVectors):
        return texts(X)
    if not sparse.issparse(X) and getattr(X, "dtype", np.dtype(object)).kind not in "biuf":
        items = np.asarray(list(X) if isinstance(X, Iterator) else X, dtype=object)
        if items.ndim < 2 or any(isinstance(item, str | bytes) for item in items[:100].flat):
            return texts(items if items.ndim else X)
    return vectors(validate(X))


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
