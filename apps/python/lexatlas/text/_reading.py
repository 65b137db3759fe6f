"""The parameters that say how a document becomes terms, and the methods that subclasses replace."""

import os
import re
from collections.abc import Callable, Collection
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from lexatlas._estimator import parameters
from lexatlas.text import _analyzer
from lexatlas.text._analyzer import Analyzer, Folding, Range, Step
from lexatlas.text._patterns import TokenShape, shape_of
from lexatlas.text._tallies import LibraryTally, PythonTally, Tally

USUAL_PATTERN = r"(?u)\b\w\w+\b"
_STRIPPERS = {"ascii": _analyzer.only_ascii, "unicode": _analyzer.without_accents}
_GRAMS = {"word": "_word_ngrams", "char": "_char_ngrams", "char_wb": "_char_wb_ngrams"}


@parameters
class Reading:
    input: Literal["content", "file", "filename"] = "content"
    encoding: str = "utf-8"
    decode_error: Literal["strict", "ignore", "replace"] = "strict"
    strip_accents: Literal["ascii", "unicode"] | Step | None = None
    lowercase: bool = True
    preprocessor: Step | None = None
    tokenizer: Step | None = None
    stop_words: Literal["english"] | Collection[str] | None = None
    token_pattern: str | None = USUAL_PATTERN
    ngram_range: Range = (1, 1)
    analyzer: Literal["word", "char", "char_wb"] | Step = "word"

    def decode(self, doc: Any) -> Any:
        """A document's text, from its file and its bytes if it comes as those."""
        if self.input != "content":
            doc = doc.read() if self.input == "file" else Path(os.fsdecode(doc)).read_bytes()
        if doc is np.nan:
            raise ValueError('np.nan is an invalid document; leave it out, or use fillna("")')
        return doc.decode(self.encoding, self.decode_error) if isinstance(doc, bytes) else doc

    def build_preprocessor(self) -> Step:
        """The function that a text goes through before it is cut."""
        if self.preprocessor is not None:
            return self.preprocessor
        strip = self.strip_accents
        if not strip or callable(strip):
            return Folding(self.lowercase, strip or None)
        if strip not in _STRIPPERS:
            raise ValueError(f'strip_accents: {strip!r} is not "ascii", "unicode" or a function')
        return Folding(self.lowercase, _STRIPPERS[strip])

    def build_tokenizer(self) -> Step:
        """The function that cuts a text into tokens."""
        if self.tokenizer is not None:
            return self.tokenizer
        if self.token_pattern is None:
            raise TypeError("token_pattern is None, so give a tokenizer")
        pattern = re.compile(self.token_pattern)
        if pattern.groups > 1:
            raise ValueError(
                "More than 1 capturing group in token pattern; write others as (?:...)"
            )
        return pattern.findall

    def get_stop_words(self) -> Collection[str] | None:
        if not isinstance(self.stop_words, str):
            return None if self.stop_words is None else frozenset(self.stop_words)
        if self.stop_words != "english":
            raise ValueError(f'stop_words: {self.stop_words!r} is not "english" or a list of words')
        return frozenset(ENGLISH_STOP_WORDS)

    def build_analyzer(self) -> Step:
        """The function that gives a document's terms."""
        if callable(self.analyzer):
            return Analyzer(self.decode, self.analyzer)
        if self.analyzer not in _GRAMS:
            raise ValueError(f"analyzer: {self.analyzer!r} is not a function or in {list(_GRAMS)}")
        preprocess, grams = self.build_preprocessor(), getattr(self, _GRAMS[self.analyzer])
        if self.analyzer != "word":
            return Analyzer(self.decode, preprocess, grams=grams)
        return Analyzer(
            self.decode, preprocess, self.build_tokenizer(), grams, self.get_stop_words()
        )

    # These three have scikit-learn's private names, since subclasses often call or replace them.

    def _word_ngrams(self, tokens: Any, stop_words: Collection[Any] | None = None) -> Any:
        return _analyzer.token_grams(tokens, self.ngram_range, stop_words)

    def _char_ngrams(self, text: str) -> list[str]:
        return _analyzer.character_grams(text, self.ngram_range)

    def _char_wb_ngrams(self, text: str) -> list[str]:
        return _analyzer.character_grams_in_words(text, self.ngram_range)


def tallies_for(analyze: Step) -> Callable[[], Tally]:
    """The library's, if all the analyzer's steps after preprocessing are known to it."""
    slow = partial(PythonTally, analyze)
    if not isinstance(analyze, Analyzer):
        return slow
    grams: Any = analyze.grams
    units = {getattr(Reading, method): unit for unit, method in _GRAMS.items()}
    unit = units.get(getattr(grams, "__func__", None))
    shape = shape_of(analyze.tokenize) if unit == "word" else TokenShape()
    if not unit or not shape or not isinstance(analyze.stop_words, frozenset | set | list | None):
        return slow
    least, most = grams.__self__.ngram_range
    if not (all(isinstance(size, Integral) for size in (least, most)) and 1 <= least <= most):
        return slow
    return partial(LibraryTally, analyze, unit, (int(least), int(most)), shape)
