"""A table's numbers and categories as features. docs/tables.md describes them."""

from collections.abc import Sequence

from lexatlas import _core
from lexatlas._columns import items, named_columns
from lexatlas._estimator import parameters
from lexatlas._inputs import (
    Data,
    WithVectors,
    is_missing,
    listed,
    listed_texts,
    stored_in,
    with_vectors_of,
)


def cells_of(column: object) -> list[str]:
    return [
        "" if is_missing(value) else str(value).encode(errors="replace").decode()
        for value in items(column)
    ]


def table(names: Sequence[str], *parts: Data) -> _core.Documents:
    """The rows of all parts. The text is in "text", or else in the other columns of strings."""
    if stored := stored_in(parts[0]):
        return with_vectors_of(stored._documents(), parts[0])
    texts: list[bytes] = []
    cells: dict[str, list[str]] = {name: [] for name in names}
    for part in parts:
        columns = named_columns(part.texts if isinstance(part, WithVectors) else part)
        if lacking := [name for name in names if name not in columns]:
            raise ValueError(f"expected a DataFrame or a dict with the columns {lacking}")
        for name in cells:
            cells[name] += cells_of(columns[name])
        others = {name: values for name, values in columns.items() if name not in names}
        prose = [
            listed_texts(values)
            for name, values in others.items()
            if (name == "text" or "text" not in others)
            and any(isinstance(value, str | bytes) for value in items(values))
        ]
        blank = [[b""] * len(columns[names[0]])]
        texts += map(b"\n".join, zip(*(prose or blank), strict=True))
    documents = _core.Documents.of_texts(texts)
    for name, values in cells.items():
        documents.add_field(name, values)
    return with_vectors_of(documents, *parts)


@parameters
class Fields:
    feature_fields: str | list[str] | None = None

    def _asked_fields(self) -> list[str]:
        """As the library takes them, with any ":number" or ":category"."""
        names = listed(self.feature_fields)
        return [] if names is None else [str(name) for name in names]

    def _field_names(self) -> list[str]:
        return [
            name.removesuffix(":number").removesuffix(":category") for name in self._asked_fields()
        ]
