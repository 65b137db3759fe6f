"""The sentence encoder, alone and beside the words. docs/meaning.md describes their parameters."""

import os
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from lexatlas import _core
from lexatlas._estimator import Array, FilePath, Runs, parameters, takes_texts, told
from lexatlas._inputs import Data, settings, texts


@parameters
class Encodes(Runs):
    encoder: FilePath | None = None
    prefix: str | None = None

    def _meaning(self, **more: object) -> _core.MeaningSettings:
        name = None if self.encoder is None else os.fspath(self.encoder)
        return settings(_core.MeaningSettings, **({"encoder": name, "prefix": self.prefix} | more))


@parameters
class Means(Encodes):
    meaning: bool = False

    def _meaning(self, **more: object) -> _core.MeaningSettings:
        return super()._meaning(encode=self.meaning, **more)

    def _run(self, **more: object) -> _core.RunSettings:
        """A folder also says where a stored model's encoder is now."""
        folder = os.fspath(self.encoder or "")
        return super()._run(encoder=folder if os.path.isdir(folder) else None, **more)


@parameters
class Encoder(TransformerMixin, Encodes, BaseEstimator):
    """Texts to a sentence encoder's vectors, which have length 1.

    Unless `encoder` names one, the first texts that it sees choose it by their language. Its name
    is then in `encoder_`.
    """

    def fit(self, X: Data, y: object = None) -> Self:
        self._open(texts(X), self._meaning())
        return self

    def fit_transform(self, X: Data, y: object = None) -> Array:
        documents = texts(X)
        self._open(documents, self._meaning())
        return self._encode(documents)

    def transform(self, X: Data) -> Array:
        documents = texts(X)
        self._open_once(documents)
        return self._encode(documents)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        self._open_once(texts([""]))
        return np.array([f"encoder{i}" for i in range(self._opened.width())], dtype=object)

    def _open_once(self, documents: _core.Documents) -> None:
        if not hasattr(self, "_opened"):
            chosen = {"encoder": self.encoder_} if hasattr(self, "encoder_") else {}
            self._open(documents, self._meaning(**chosen))

    def _open(self, documents: _core.Documents, chosen: _core.MeaningSettings) -> None:
        self._opened = told(_core.SentenceEncoder.choose(documents, chosen, self._run()))
        self.encoder_ = self._opened.name()

    def _encode(self, documents: _core.Documents) -> Array:
        values = told(self._opened.encode(documents, self._run())).values
        return values.reshape(-1, self._opened.width())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_opened"}

    def __sklearn_tags__(self) -> Tags:
        tags = takes_texts(super().__sklearn_tags__())
        tags.requires_fit = False
        return tags
