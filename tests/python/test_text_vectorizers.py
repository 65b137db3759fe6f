"""lexatlas.text, with scikit-learn's own classes as the oracle."""

import io
import pickle
import random
import sys
from inspect import signature

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sklearn
from sklearn.feature_extraction import text as theirs

from lexatlas import text as ours
from lexatlas.text import _tallies
from lexatlas.text._reading import tallies_for

WORDS = """
the The of and a I it's x1 42 3.14 snake_case _ well-known e.g. C++ aa ab abc abcd
ΟΔΟΣ ΣΑΣ. İstanbul \u0131I Straße ẞ ǅ ﬁne Å é Привет ёж हिन्दी العَرَبِيَّة 東京都 ｶﾞｷﾞ 한국어
٤٢ ² ½ Ⅷ ™ \U0001d400\U0001d401 😀 internationalise internationalize
e\u0301 \u212a \u017f \ud800 \0 \u200d \U00011f04
"""
PIECES = WORDS.split()
GAPS = [*"     \n\t,-'\xa0\x1c\x85\u2003", "", "  ", " \r\n"]
FAST_PATTERNS = [
    r"\b\w+\b",
    r"\w{1,}",
    r"\S+",
    r"\w",
    r"\w\w\w+",
    r"\w{2}",
    r"\b\w{2,4}\b",
    r"\w{2,4}\b",
    r"(?a)\b\w\w+\b",
    r"(?i)\b[a-z]{2,}\b",
    r"\b[^\d\W]\w*",
    r"\b[\w'-]+\b",
    r"[^\]a]+",
    r"\b\W+\b",
]
SLOW_PATTERNS = [r"\w*", r"\w+?", r"(\w)\w", r"\w+|\S", r"\w\d\w", r"[]a]+", r"\w{,2}", r"\w++"]
FAST = [
    {},
    {"lowercase": False, "binary": True},
    {"strip_accents": "unicode", "stop_words": "english", "ngram_range": (1, 3)},
    {"strip_accents": "ascii", "ngram_range": (2, 2), "min_df": 2, "dtype": np.float32},
    {"min_df": 0.05, "max_df": 0.2},
    {"max_features": 90, "ngram_range": (1, 2)},
    {"max_features": 150, "binary": True, "max_df": 9, "dtype": np.float32},
    {"vocabulary": ["the", "東京都", "absent", "aa ab", "42"], "ngram_range": (1, 2)},
    {"analyzer": "char"},
    {"analyzer": "char", "ngram_range": (2, 4)},
    {"analyzer": "char_wb", "ngram_range": (1, 4)},
    {"analyzer": "char_wb", "ngram_range": (5, 6)},
    {"preprocessor": str.upper},
    {"tokenizer": str.split, "token_pattern": None},
    *({"token_pattern": pattern, "lowercase": False} for pattern in FAST_PATTERNS),
]
SLOW = [
    {"ngram_range": (0, 2)},
    {"tokenizer": list, "token_pattern": None, "ngram_range": (1, 2), "max_features": 70},
    {"analyzer": lambda text: map(len, text.split()), "min_df": 2},
    *({"token_pattern": pattern} for pattern in SLOW_PATTERNS),
]


def scribbles(count, seed):
    draw = random.Random(seed)
    return [
        "".join(draw.choice(PIECES) + draw.choice(GAPS) for _ in range(draw.randrange(25)))
        for _ in range(count)
    ]


def assert_same(found, expected):
    assert (type(found), found.dtype) == (type(expected), expected.dtype)
    assert found.indices.dtype == found.indptr.dtype == np.int32
    assert found.nnz == expected.nnz
    assert found.has_canonical_format
    closeness = 1e-6 if found.dtype == np.float32 else 1e-14
    np.testing.assert_allclose(found.toarray(), expected.toarray(), rtol=closeness)


def assert_alike(vectorizer, oracle, known=None):
    known, new = known or scribbles(120, 1), scribbles(60, 2)
    assert_same(vectorizer.fit_transform(iter(known)), oracle.fit_transform(known))
    assert list(vectorizer.vocabulary_.items()) == list(oracle.vocabulary_.items())
    assert list(vectorizer.get_feature_names_out()) == list(oracle.get_feature_names_out())
    for some in (new, new[:3]):
        assert_same(vectorizer.transform(some), oracle.transform(some))


@pytest.mark.parametrize("name", ours.__all__)
def test_the_parameters_and_methods_are_scikit_learns(name):
    def outline(kind):
        defaults = {name: one.default for name, one in signature(kind).parameters.items()}
        return defaults, {name for name in dir(kind()) if not name.startswith("_")}

    assert outline(getattr(ours, name)) == outline(getattr(theirs, name))
    assert not issubclass(getattr(ours, name), theirs.CountVectorizer)


@pytest.mark.parametrize("options", FAST + SLOW, ids=ascii)
def test_the_counts_are_scikit_learns(options):
    vectorizer, oracle = ours.CountVectorizer(**options), theirs.CountVectorizer(**options)
    assert_alike(vectorizer, oracle)
    analyze = vectorizer.build_analyzer()
    assert isinstance(tallies_for(analyze)(), _tallies.LibraryTally) == (options in FAST)
    for text in scribbles(20, 3):
        assert list(analyze(text)) == list(oracle.build_analyzer()(text))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"norm": "l1", "sublinear_tf": True, "smooth_idf": False},
        {"norm": None, "dtype": np.float32, "max_features": 30},
        {"use_idf": False, "binary": True, "dtype": np.float32},
    ],
    ids=ascii,
)
def test_the_weights_are_scikit_learns(options):
    vectorizer, oracle = ours.TfidfVectorizer(**options), theirs.TfidfVectorizer(**options)
    assert_alike(vectorizer, oracle)
    np.testing.assert_array_equal(getattr(vectorizer, "idf_", 0), getattr(oracle, "idf_", 0))
    assert vectorizer.transform([""]).nnz == 0


def test_every_character_is_taken_as_python_takes_it():
    texts = ["a".join(map(chr, range(first, first + 256))) for first in range(0, 0x32400, 256)]
    texts.append(f"a{chr(sys.maxunicode)}aa")
    assert_alike(ours.CountVectorizer(), theirs.CountVectorizer(), texts)


@pytest.mark.parametrize("pattern", [r"\w+", r"\w+|\S"])
def test_batches_and_threads_change_nothing(pattern, monkeypatch):
    monkeypatch.setattr(_tallies, "_BATCH", 1000)
    kinds = ours.TfidfVectorizer, theirs.TfidfVectorizer
    assert_alike(*(kind(token_pattern=pattern) for kind in kinds))
    monkeypatch.undo()
    assert_alike(*(kind(token_pattern=pattern, min_df=9) for kind in kinds), scribbles(3000, 4))


@pytest.mark.parametrize(
    "method, replacement",
    [
        ("build_analyzer", lambda usual: lambda text: (term[:3] for term in usual(text))),
        ("build_tokenizer", lambda usual: lambda text: usual(text)[::2]),
        ("build_preprocessor", lambda usual: lambda text: usual(text)[::-1]),
        ("get_stop_words", lambda usual: ["the", "of"]),
        ("decode", lambda text: text[:30]),
        ("_word_ngrams", lambda terms: terms[1:]),
    ],
)
def test_a_subclass_is_obeyed(method, replacement):
    def subclass(base):
        def replaced(self, *arguments):
            return replacement(getattr(base, method)(self, *arguments))

        return type("Subclass", (base,), {method: replaced})(ngram_range=(1, 2))

    assert_alike(subclass(ours.TfidfVectorizer), subclass(theirs.TfidfVectorizer))


def test_documents_come_as_bytes_files_and_columns(tmp_path):
    texts = ["déjà vu", "vu à Noël"]
    expected = theirs.CountVectorizer().fit_transform(texts)
    latin = [text.encode("latin-1") for text in texts]
    paths = [tmp_path / "a", tmp_path / "b"]
    for path, content in zip(paths, latin, strict=True):
        path.write_bytes(content)
    for source, documents in [
        ("filename", paths),
        ("file", map(io.BytesIO, latin)),
        *(("content", kind(texts)) for kind in (np.array, pd.Series, pa.array)),
    ]:
        vectorizer = ours.CountVectorizer(input=source, encoding="latin-1")
        assert_same(vectorizer.fit_transform(documents), expected)
    assert "dj" in ours.CountVectorizer(decode_error="ignore").fit(latin).vocabulary_
    with pytest.raises(UnicodeDecodeError):
        ours.CountVectorizer().fit(latin)


def test_an_edited_vocabulary_is_used():
    vectorizer = ours.CountVectorizer().fit(["aa bb"])
    assert vectorizer.transform(["aa cc cc"]).toarray().tolist() == [[1, 0]]
    vectorizer.vocabulary_["cc"] = vectorizer.vocabulary_.pop("bb")
    assert vectorizer.transform(["aa cc cc"]).toarray().tolist() == [[1, 2]]


def test_pickles_open_whoever_made_them(monkeypatch):
    texts = scribbles(30, 5)
    oracle = theirs.TfidfVectorizer().fit(texts)
    stored = pickle.dumps(oracle), pickle.dumps(ours.TfidfVectorizer().fit(texts))
    expected = oracle.transform(texts)
    monkeypatch.setattr(theirs, "TfidfVectorizer", ours.TfidfVectorizer)
    for vectorizer in map(pickle.loads, stored):
        assert type(vectorizer) is ours.TfidfVectorizer
        assert_same(vectorizer.transform(texts), expected)


def test_sparse_arrays_are_given_when_asked_for():
    with sklearn.config_context(sparse_interface="sparray"):
        assert_alike(ours.TfidfVectorizer(max_features=9), theirs.TfidfVectorizer(max_features=9))


@pytest.mark.parametrize(
    "options, texts, message",
    [
        ({"min_df": 0}, ["aa"], "'min_df' parameter must be a count"),
        ({"max_df": 1.5}, ["aa"], "'max_df' parameter"),
        ({"norm": "l3"}, ["aa"], "'norm' parameter"),
        ({"min_df": 2, "max_df": 1}, ["aa"], "min_df asks for 2"),
        ({"min_df": 2}, ["aa", "bb"], "no terms remain"),
        ({"analyzer": "words"}, ["aa"], "analyzer: 'words'"),
        ({}, [], "empty vocabulary"),
        ({}, ["aa", np.nan], "invalid document"),
        ({"analyzer": "char"}, ["a" * (2**24 + 1)], "16,777,216 times"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_wrong_call_is_refused(options, texts, message):
    with pytest.raises(ValueError, match=message):
        ours.TfidfVectorizer(**options).fit(texts)
