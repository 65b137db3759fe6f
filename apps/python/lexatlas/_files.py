"""Documents in files. docs/inputs.md describes the options."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from scipy import sparse

from lexatlas import _core, _tables
from lexatlas._estimator import Array, FilePath, Runs, told
from lexatlas._inputs import Data, Stored, labels_named, listed, settings, stored_in

if TYPE_CHECKING:
    from pandas import DataFrame

Paths: TypeAlias = FilePath | Iterable[FilePath]


@dataclass(frozen=True)
class Files(Stored):
    """Files, archives and folders, read as the command reads them. It goes wherever texts do.

    The library streams them, and takes their labels and ids, so `y` is None. `where` maps a field
    to the value, or the list of values, that a row must have. `quote=""` means none.
    """

    paths: Paths
    _: KW_ONLY
    format: str | None = None
    text_field: str | list[str] | None = None
    label_field: str | None = None
    id_field: str | None = None
    weight_field: str | None = None
    group_field: str | None = None
    time_field: str | None = None
    keep_fields: str | list[str] | None = None
    label_separator: str | None = None
    labels_file: FilePath | None = None
    where: Mapping[str, object] | None = None
    sample: int | None = None
    header: bool = True
    delimiter: str | None = None
    quote: str | None = None
    escapes: bool = False
    sheet: str | int | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip_bad: bool = False

    def _paths(self) -> list[FilePath]:
        paths = [self.paths] if isinstance(self.paths, str | os.PathLike) else list(self.paths)
        for path in paths:
            os.stat(path)  # A missing file is Python's usual error.
        return paths

    def _reading(self) -> _core.FileSettings:
        same = "format id_field label_separator labels_file sample header delimiter quote escapes"
        return settings(
            _core.FileSettings,
            **{name: getattr(self, name) for name in same.split()},
            keep_fields=listed(self.keep_fields),
            where=[
                (field, str(value))
                for field, wanted in (self.where or {}).items()
                for value in (wanted if isinstance(wanted, list | tuple | set) else [wanted])
            ],
            sheet=None if self.sheet is None else str(self.sheet),
            decimal=self.decimal,
            encoding=self.encoding,
            skip_bad=self.skip_bad,
        )

    def _documents(self) -> _core.Documents:
        return settings(
            _core.Documents,
            files=self._paths(),
            text_fields=listed(self.text_field),
            label_field=self.label_field,
            weight_field=self.weight_field,
            time_field=self.time_field,
            reading=self._reading(),
        )

    def _texts(self) -> list[str]:
        return told(
            _core.read_documents(self._documents(), Runs(device="cpu")._run())
        ).documents.texts


def ties_of(X: Data) -> dict[str, object]:
    """The fields by which files' documents are held out, as the library's settings."""
    files = stored_in(X)
    return {name: getattr(files, name, None) for name in ("group_field", "time_field")}


def _contents(paths: Paths, options: dict[str, Any]) -> _core.FileContents:
    run = Runs(random_state=options.pop("random_state", None), device="cpu")._run()
    return told(_core.read_documents(Files(paths, **options)._documents(), run))


def _label_column(labels: list[list[str]]) -> list[Any]:
    if any(len(some) > 1 for some in labels):
        return labels
    return [some[0] if some else None for some in labels]


def read(paths: Paths, **options: Any) -> "DataFrame":
    """Texts as a data frame: `id`, `text`, any `label`, and the `keep_fields`, all as strings.

    If any document has several labels, each has a list. The options are those of `Files`.
    """
    contents = _contents(paths, options)
    documents = contents.documents
    if documents.size() < len(contents.ids):
        raise ValueError("these files hold vectors, not texts; use read_vectors")
    # The reader ends each text field with a line break.
    texts = [text.removesuffix("\n") for text in documents.texts]
    columns: dict[str, Any] = {"id": contents.ids, "text": texts}
    if any(labels := documents.labels):
        columns["label"] = _label_column(labels)
    return _tables.frame(columns | {field.name: field.values for field in documents.fields})


def read_vectors(
    paths: Paths, *, n_features: int | None = None, **options: Any
) -> tuple[sparse.csr_matrix, Array | None]:
    """LIBSVM data, .npy or .npz as `X` and `y`, which is None if there are no labels.

    LIBSVM data ends at its last feature, so give a test file the training file's `n_features`.
    """
    documents = _contents(paths, options).documents
    if documents.size() > 0:
        raise ValueError("these files hold texts, not vectors; use read")
    rows, labels = documents.vectors, documents.labels
    if n_features is not None and n_features < rows.width:
        raise ValueError(f"n_features is {n_features}, but the files have {rows.width} features")
    shape = (len(labels), n_features or rows.width)
    X = sparse.csr_matrix((rows.values, rows.columns, rows.offsets), shape=shape)
    if not any(labels):
        return X, None
    if any(len(some) != 1 for some in labels):
        return X, np.fromiter(_label_column(labels), dtype=object)
    y = labels_named([some[0] for some in labels])
    try:
        return X, y if y.dtype.kind == "i" else y.astype(float)
    except ValueError:
        return X, y
