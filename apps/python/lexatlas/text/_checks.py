"""Errors and warnings about parameters. Programs filter warnings by their words, so those that
scikit-learn gives too begin as its own do."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np

from lexatlas._columns import items
from lexatlas.text._analyzer import Analyzer, Step
from lexatlas.text._reading import USUAL_PATTERN, Reading

Rule = tuple[str, Callable[[Any], bool]]


def _among(*choices: str | None) -> Rule:
    return f"one of {choices}", lambda value: isinstance(value, str | None) and value in choices


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and int(value) >= 1


_FLAG: Rule = "True or False", lambda value: isinstance(value, bool | np.bool_)
_FUNCTION: Rule = "a function or None", lambda value: value is None or callable(value)
_FREQUENCY: Rule = (
    "a count from 1 up, or a share from 0.0 to 1.0",
    lambda value: (
        _is_count(value)
        if isinstance(value, Integral)
        else isinstance(value, Real) and 0 <= float(value) <= 1
    ),
)
_RULES: dict[str, Rule] = {
    "input": _among("content", "file", "filename"),
    "encoding": ("a string", lambda value: isinstance(value, str)),
    "decode_error": _among("strict", "ignore", "replace"),
    "norm": _among("l1", "l2", None),
    "ngram_range": ("a pair", lambda value: isinstance(value, tuple | list) and len(value) == 2),
    "max_features": ("a count from 1 up, or None", lambda value: value is None or _is_count(value)),
    "vocabulary": ("a mapping or list", lambda value: value is None or isinstance(value, Iterable)),
    **dict.fromkeys(["min_df", "max_df"], _FREQUENCY),
    **dict.fromkeys(["preprocessor", "tokenizer"], _FUNCTION),
    **dict.fromkeys(["lowercase", "binary", "use_idf", "smooth_idf", "sublinear_tf"], _FLAG),
}


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)


def check_parameters(vectorizer: Reading) -> None:
    for name, (expected, allows) in _RULES.items():
        if hasattr(vectorizer, name) and not allows(value := getattr(vectorizer, name)):
            raise ValueError(f"The '{name}' parameter must be {expected}, not {value!r}")
    least, most = vectorizer.ngram_range
    if least > most:
        raise ValueError(
            f"Invalid value for ngram_range={vectorizer.ngram_range} "
            "lower boundary larger than the upper boundary."
        )


def warn_of_unused(vectorizer: Reading) -> None:
    usual = {"token_pattern": (None, USUAL_PATTERN), "ngram_range": ((1, 1), [1, 1])}
    unused = []
    if vectorizer.tokenizer is not None and vectorizer.token_pattern is not None:
        unused.append(("token_pattern", "'tokenizer' is not None"))
    for applies, reason, names in (
        (callable(vectorizer.analyzer), "is callable", ["preprocessor", "ngram_range"]),
        (vectorizer.analyzer != "word", "!= 'word'", ["stop_words", "token_pattern", "tokenizer"]),
    ):
        for name in names if applies else ():
            value = getattr(vectorizer, name)
            if value is not None and value not in usual.get(name, ()):
                unused.append((name, f"'analyzer' {reason}"))
    for name, reason in unused:
        warn(f"The parameter '{name}' will not be used since {reason}")


def warn_of_stop_words(analyze: Step) -> None:
    """Of those that the analyzer would change or cut, and so never meet."""
    if not isinstance(analyze, Analyzer) or analyze.tokenize is None:
        return
    words, strays = analyze.stop_words or (), []
    # The user's functions may take something other than strings.
    with suppress(Exception):
        tokens = {token for word in words for token in analyze.tokenize(analyze.preprocess(word))}
        strays = sorted(tokens.difference(words))
    if strays:
        warn(
            "Your stop_words may be inconsistent with your preprocessing. "
            f"Tokenizing the stop words generated tokens {strays} not in stop_words."
        )


def warn_of_capitals(terms: Iterable[Any]) -> None:
    if any(isinstance(term, str) and any(map(str.isupper, term)) for term in terms):
        warn(
            "Upper case characters found in vocabulary while 'lowercase' is True. "
            "These entries will not be matched with any documents"
        )


def checked_vocabulary(given: Iterable[Any]) -> dict[Any, int]:
    if isinstance(given, Mapping):
        vocabulary = dict(given)
        columns = set(vocabulary.values())
        if len(columns) < len(vocabulary):
            raise ValueError("Vocabulary contains repeated indices; give each term its own")
        if gaps := set(range(len(columns))) - columns:
            raise ValueError(f"the vocabulary doesn't contain index {min(gaps)}; count from 0")
    else:
        terms = sorted(given) if isinstance(given, set) else list(given)
        vocabulary = {term: column for column, term in enumerate(terms)}
        if len(vocabulary) < len(terms):
            twice = next(term for column, term in enumerate(terms) if vocabulary[term] != column)
            raise ValueError(f"Duplicate term in vocabulary: {twice!r}")
    if not vocabulary:
        raise ValueError("empty vocabulary; give some terms, or None to learn them")
    return vocabulary


def checked_documents(documents: Any) -> Iterable[Any]:
    if isinstance(documents, str):
        raise ValueError("Iterable over raw text documents expected, string object received.")
    return items(documents)
