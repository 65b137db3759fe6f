"""The steps from a document to its terms, as Python functions that can be pickled."""

import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeAlias

Step: TypeAlias = Callable[[Any], Any]
Range: TypeAlias = tuple[int, int]

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_BLANKS = re.compile(r"\s{2,}")


class _WithoutMarks(dict[int, int | None]):
    """A table for `str.translate`, which is filled as characters are met."""

    def __missing__(self, code: int) -> int | None:
        return self.setdefault(code, None if unicodedata.combining(chr(code)) else code)


_WITHOUT_MARKS = _WithoutMarks()


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    apart = unicodedata.normalize("NFKD", text)
    return _BEYOND_ASCII.sub(lambda run: run[0].translate(_WITHOUT_MARKS), apart)


def only_ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


@dataclass(frozen=True)
class Folding:
    lowercase: bool
    strip_accents: Step | None

    def __call__(self, text: Any) -> Any:
        folded = text.lower() if self.lowercase else text
        return self.strip_accents(folded) if self.strip_accents else folded


def token_grams(tokens: Any, sizes: Range, stop_words: Collection[Any] | None) -> Any:
    least, most = sizes
    kept = tokens if stop_words is None else [token for token in tokens if token not in stop_words]
    if most == 1:
        return kept
    kept = list(kept)
    grams: list[Any] = [""] * (len(kept) + 1) if least == 0 else []
    for n in range(max(least, 1), min(most, len(kept)) + 1):
        shifted = (kept[first:] for first in range(n))
        grams += kept if n == 1 else map(" ".join, zip(*shifted, strict=False))
    return grams


def _windows(text: str, least: int, most: int) -> list[str]:
    sizes = range(least, min(most, len(text)) + 1)
    return [text[end - n : end] for n in sizes for end in range(n, len(text) + 1)]


def character_grams(text: str, sizes: Range) -> list[str]:
    return _windows(_BLANKS.sub(" ", text), *sizes)


def character_grams_in_words(text: str, sizes: Range) -> list[str]:
    """A word that is too short for any n-gram is a term as it stands."""
    least, most = sizes
    padded = (f" {word} " for word in text.split())
    return [gram for word in padded for gram in _windows(word, min(least, len(word)), most)]


@dataclass(frozen=True)
class Analyzer:
    """What `build_analyzer` gives. Its parts can be seen, so that the library can stand in."""

    decode: Step
    preprocess: Step
    tokenize: Step | None = None
    grams: Callable[..., Any] | None = None
    stop_words: Collection[Any] | None = None

    def __call__(self, document: Any) -> Any:
        units = self.preprocess(self.decode(document))
        if self.tokenize is not None:
            units = self.tokenize(units)
        if self.grams is None:
            return units
        return self.grams(units) if self.stop_words is None else self.grams(units, self.stop_words)
