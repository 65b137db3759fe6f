"""The map of a collection. docs/python.md describes its parameters."""

import html
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from lexatlas import _core
from lexatlas._estimator import Array, Estimator, FilePath, parameters, told
from lexatlas._inputs import Data, is_missing, settings, texts_or_vectors
from lexatlas._meaning import Means
from lexatlas._terms import Terms


@parameters
class DocumentMap(  # type: ignore[call-arg]
    ClusterMixin, TransformerMixin, Terms, Means, Estimator, auto_wrap_output_keys=None
):
    """What `lexatlas cluster` makes of texts, or of vectors. In a notebook it shows its page.

    After `fit`, `labels_` has each document's cluster, `units_` its unit and `fits_` its cosine
    to that, and `cluster_names_` has each cluster's label. A text with no known term gets -1.
    """

    _kind = _core.DocumentMap

    n_clusters: int | None = None
    shape: tuple[int, int] | None = None
    grid: Literal["hex", "rect"] = "hex"
    epochs: int | None = None
    cohesion: float | None = None
    distance: Literal["cosine", "euclidean"] = "cosine"
    with_text: bool = True

    def fit(self, X: Data, y: Iterable[object] | None = None) -> Self:
        """`y` only colours the page."""
        documents = self._documents(X, reset=True)
        if y is not None:
            documents.labels = [[] if is_missing(label) else [str(label)] for label in y]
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
            with_text=self.with_text,
            terms=self._terms(),
            meaning=self._meaning(),
        )
        self._adopt(told(_core.DocumentMap.build(documents, chosen, self._run())))
        places = self._fitted.places()
        self.labels_, self.units_, self.fits_ = places.clusters, places.units, places.fits
        return self

    def predict(self, X: Data) -> Array:
        """Each document's cluster."""
        return self._place(X).clusters

    def transform(self, X: Data) -> Array:
        """Each document's column and row on the map, or NaN."""
        return self._positions(self._place(X).units)

    def fit_transform(self, X: Data, y: Iterable[object] | None = None) -> Array:
        return self._positions(self.fit(X, y).units_)

    def write(self, folder: FilePath) -> None:
        """Writes the page, the tables and the model, as `lexatlas cluster` does."""
        check_is_fitted(self)
        self._fitted.write_folder(folder)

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
        self.cluster_names_ = fitted.names()
        self.shape_ = (fitted.columns(), fitted.rows())

    def _positions(self, units: Array) -> Array:
        rows, columns = np.divmod(units, self.shape_[0])
        return np.where(units[:, None] < 0, np.nan, np.column_stack([columns, rows]))

    def _place(self, X: Data) -> _core.Places:
        check_is_fitted(self)
        fitted: _core.DocumentMap = self._fitted
        return told(fitted.place(self._documents(X, reset=False), self._run()))

    def _documents(self, X: Data, *, reset: bool) -> _core.Documents:
        return texts_or_vectors(X, partial(validate_data, self, accept_sparse="csr", reset=reset))

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return state | {"_page": self.to_html()} if "_fitted" in state else state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
