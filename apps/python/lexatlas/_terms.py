"""The parameters that say how a text becomes terms."""

import os
from collections.abc import Collection
from typing import TypeAlias

from lexatlas import _core
from lexatlas._estimator import FilePath, parameters
from lexatlas._inputs import listed, settings

Range: TypeAlias = tuple[int, int] | None


@parameters
class Terms:
    ngram_range: Range = None
    char_ngram_range: Range = None
    min_df: float | None = None
    max_df: float | None = None
    max_features: int | None = None
    stop_words: FilePath | Collection[str] | None = None
    language: str | list[str] | None = None
    stem: bool | None = None
    strip_quotes: bool = False

    def _terms(self, **more: object) -> _core.TermSettings:
        lists, words, language = self.stop_words, None, self.language
        if isinstance(lists, os.PathLike):
            lists = os.path.abspath(lists)
        elif not isinstance(lists, str | None):
            lists, words = "none", list(lists)
        elif lists == "english":
            lists, language = "auto", list(dict.fromkeys([*(listed(language) or []), "en"]))
        return settings(
            _core.TermSettings,
            ngrams=self.ngram_range,
            char_ngrams=self.char_ngram_range,
            min_df=self.min_df,
            max_df=self.max_df,
            max_features=self.max_features,
            stop_words=listed(lists),
            more_stop_words=words,
            languages=listed(language),
            stem=self.stem,
            strip_quotes=self.strip_quotes,
            **more,
        )
