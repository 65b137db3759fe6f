"""The map of a collection. docs/python.md describes its parameters."""

import html
import os
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from lexatlas import _core, _tables
from lexatlas._columns import items
from lexatlas._estimator import Array, Estimator, FilePath, Result, parameters, told
from lexatlas._fields import Fields, table
from lexatlas._inputs import Data, is_missing, settings, texts_or_vectors
from lexatlas._map_tables import MapTables
from lexatlas._meaning import Means
from lexatlas._terms import Terms

if TYPE_CHECKING:
    from pandas import DataFrame

Column: TypeAlias = Iterable[object] | None


def _annotated(documents: _core.Documents, labels: Column, times: Column) -> _core.Documents:
    if labels is not None:
        documents.labels = [[] if is_missing(label) else [str(label)] for label in items(labels)]
    if times is not None:
        documents.times = [str(time) for time in items(times)]
    return documents


def _level(level: int | None) -> int | None:
    if level is not None and level < 0:
        raise ValueError(f"level: {level} is not 0 or more")
    return level


def _names(given: Any) -> list[str]:
    """A blank one gives a cluster its label back."""
    names = list(items(given))
    if isinstance(given, str) or not all(isinstance(name, str) for name in names):
        raise ValueError("cluster_names_ must be a list with a string for each cluster")
    return names


def _numeric(get: Callable[[], Result]) -> Result:
    """To `hasattr`, a map of texts must simply lack what only a map of vectors has."""
    try:
        return get()
    except _core.Error as error:
        raise AttributeError(str(error)) from None


@parameters
class DocumentMap(MapTables, ClusterMixin, TransformerMixin, Fields, Terms, Means, Estimator):
    """What `lexatlas cluster` makes of texts, or of vectors. In a notebook it shows its page.

    After `fit`, `labels_` has each document's cluster, `leaves_` its finest topic, `units_` its
    unit and `fits_` its cosine to that, and `cluster_names_` has each cluster's name, which you may
    change. A text with no known term gets -1. A `level` counts from 0, the broadest, and is by
    default the clusters'.
    """

    _kind = _core.DocumentMap

    n_clusters: int | None = None
    shape: tuple[int, int] | None = None
    grid: Literal["hex", "rect"] = "hex"
    epochs: int | None = None
    cohesion: float | None = None
    distance: Literal["cosine", "euclidean"] = "cosine"
    scale: Literal["none", "range", "standard"] = "none"
    with_text: bool = True
    period: Literal["auto", "hour", "day", "week", "month", "quarter", "year"] = "auto"
    keep_footers: bool = False

    def fit(self, X: Data, y: Column = None, times: Column = None) -> Self:
        """`y` only colours the page. `times` are the documents' dates, for trends."""
        documents = _annotated(self._documents(X, reset=True), y, times)
        columns, rows = self.shape or (None, None)
        chosen = settings(
            _core.MapSettings,
            clusters=self.n_clusters,
            columns=columns,
            rows=rows,
            grid=self.grid,
            epochs=self.epochs,
            cohesion=self.cohesion,
            distance=self.distance,
            scale=self.scale,
            with_text=self.with_text,
            period=self.period,
            keep_footers=self.keep_footers,
            terms=self._terms(),
            meaning=self._meaning(),
            feature_fields=self._asked_fields(),
        )
        self._adopt(told(_core.DocumentMap.build(documents, chosen, self._run())))
        self._take_places()
        return self

    def update(self, X: Data, y: Column = None, times: Column = None) -> Self:
        """As `lexatlas update`: `X` is the collection as it is now, old documents and new."""
        documents = _annotated(self._documents(X, reset=False), y, times)
        chosen = settings(_core.UpdateSettings, period=self.period, with_text=self.with_text)
        self._adopt(told(self._map.update(documents, chosen, self._run())))
        self._take_places()
        return self

    @property
    def documents_(self) -> "DataFrame":
        """A row for each document that it was made from, as in documents.csv."""
        atlas = self._map
        if not hasattr(self, "leaves_"):
            raise AttributeError("this map has no documents; fit or update it")
        columns = {
            "id": self._kept.get("ids") or atlas.ids() or None,
            "cluster": self.labels_,
            "name": self.names_of(self.leaves_),
            "leaf": self.leaves_,
            "unit": self.units_,
            "fit": self.fits_,
        }
        return _tables.frame(columns)

    def rename(self, names: FilePath) -> Self:
        """Takes a names file's names, splits and moves, in place of any earlier ones."""
        os.stat(names)  # A missing file is Python's usual error.
        self._fitted = self._map.renamed(names)
        self.cluster_names_ = self._fitted.names()
        self._kept = {}
        self._take_places()
        return self

    def predict(self, X: Data, level: int | None = None) -> Array:
        """Each document's cluster, or its topic on a level."""
        return self.topics_of(self._place(X).leaves, level)

    def predict_names(self, X: Data, level: int | None = None) -> Array:
        """The name of that, or None."""
        return self.names_of(self._place(X).leaves, level)

    def topics_of(self, leaves: Array, level: int | None = None) -> Array:
        """The topics on a level that hold these leaves, such as `leaves_`."""
        return np.array([*self._map.leaf_topics(_level(level)), -1], np.int32)[leaves]

    def names_of(self, leaves: Array, level: int | None = None) -> Array:
        """Their names, with merges and splits."""
        return np.array([*self._map.leaf_names(_level(level)), None], object)[leaves]

    @property
    def cluster_level_(self) -> int:
        return self._map.cluster_level()

    @property
    def sparse_codebook_(self) -> sparse.csr_array:
        """Of a map of vectors, in their own units: a row for each unit."""
        units = _numeric(self._map.codebook)
        return sparse.csr_array(
            (units.values, units.columns, units.offsets), (len(units.offsets) - 1, units.width)
        )

    @property
    def codebook_(self) -> Array:
        """The same as rows x columns x features. `codebook_[:, :, j]` is a component plane."""
        return np.reshape(self.sparse_codebook_.toarray(), (*self.shape_[::-1], -1))

    @property
    def umatrix_(self) -> Array:
        """Rows x columns: each unit's mean Euclidean distance to those that it touches."""
        return np.array(_numeric(self._map.umatrix), np.float32).reshape(self.shape_[::-1])

    def transform(self, X: Data) -> Array:
        """Each document's column and row on the map, or NaN."""
        return self._positions(self._place(X).units)

    def fit_transform(self, X: Data, y: Column = None, times: Column = None) -> Array:
        return self._positions(self.fit(X, y, times).units_)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        return np.array(["map_column", "map_row"], dtype=object)

    def save(self, path: FilePath) -> None:
        """Writes a model file with the names, which the `lexatlas` command reads too."""
        self._map.save(path)

    def write(self, folder: FilePath) -> None:
        """Writes the page, the tables and the model, as `lexatlas cluster` does."""
        self._map.write_folder(folder)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """From a model file, or from a map's folder with its page."""
        loaded = super().load(path)
        page = Path(path, "map.html")
        loaded._page = page.read_text(encoding="utf-8") if page.is_file() else ""
        return loaded

    def to_html(self) -> str:
        """The page, or nothing for a map that was loaded without one."""
        check_is_fitted(self)
        if self._page is not None:
            return self._page
        with tempfile.TemporaryDirectory() as folder:
            self.write(folder)
            return Path(folder, "map.html").read_text(encoding="utf-8")

    def _repr_html_(self) -> str:
        page = self.to_html() if self.__sklearn_is_fitted__() else ""
        if not page:
            return f"<pre>{html.escape(repr(self))}</pre>"
        return (
            '<iframe title="Map of the documents" sandbox="allow-scripts allow-downloads" '
            f'style="width:100%;height:720px;border:0" srcdoc="{html.escape(page)}"></iframe>'
        )

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _adopt(self, fitted: _core.DocumentMap) -> None:
        self._fitted = fitted
        self._page: str | None = None
        self._kept = {}
        self.cluster_names_ = fitted.names()
        self.shape_ = (fitted.columns(), fitted.rows())

    @property
    def _map(self) -> _core.DocumentMap:
        """With any edits to `cluster_names_`, which may have been made in place."""
        check_is_fitted(self)
        fitted: _core.DocumentMap = self._fitted
        if (names := _names(self.cluster_names_)) != fitted.names():
            self._fitted = fitted = fitted.with_names(names)
            self._relabel_kept(fitted.names())
        return fitted

    def _take_places(self) -> None:
        places = self._map.places()
        if len(places.units) > 0:
            self.labels_, self.leaves_ = places.clusters, places.leaves
            self.units_, self.fits_ = places.units, places.fits
        else:
            # A pickle has these without the documents, so moves could not reach them.
            for stale in ("labels_", "leaves_"):
                self.__dict__.pop(stale, None)

    def _positions(self, units: Array) -> Array:
        rows, columns = np.divmod(units, self.shape_[0])
        return np.where(units[:, None] < 0, np.nan, np.column_stack([columns, rows]))

    def _place(self, X: Data) -> _core.Places:
        return told(self._map.place(self._documents(X, reset=False), self._run()))

    def _documents(self, X: Data, *, reset: bool) -> _core.Documents:
        if names := self._field_names() if reset else self._map.feature_fields():
            return table(names, X)
        return texts_or_vectors(X, partial(validate_data, self, accept_sparse="csr", reset=reset))

    def __getstate__(self) -> dict[str, Any]:
        if not self.__sklearn_is_fitted__():
            return super().__getstate__()
        kept = self._tables_to_keep() | {"ids": self._kept.get("ids") or self._map.ids()}
        return super().__getstate__() | {"_page": self.to_html(), "_kept": kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"_kept": {}} | state if "_fitted" in state else state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
