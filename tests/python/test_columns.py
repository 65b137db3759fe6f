"""Other libraries' columns, tables and arrays give what lists and NumPy's give."""

import gc
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline

import lexatlas
from lexatlas import LSSVR, SVC, DocumentMap, LinearSVC, TextClassifier, WithVectors, _inputs, svm
from lexatlas.text import CountVectorizer

BORROWED = {
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow large": lambda values: pa.array(values, pa.large_string()),
    "arrow views": lambda values: pa.array(values, pa.string_view()),
    "arrow chunks": lambda values: pa.chunked_array([values[:3], [], values[3:]], pa.string()),
    "arrow slice": lambda values: pa.array([None, "x", "y", *values])[3:],
    "polars slice": lambda values: pl.Series([None, "x", "y", *values])[3:],
    "pandas arrow": lambda values: pd.Series(values, dtype="string[pyarrow]"),
}
COLUMNS = BORROWED | {
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas categories": lambda values: pd.Series(values, dtype="category"),
    "polars categories": lambda values: pl.Series(values, dtype=pl.Categorical),
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
}
FRAMES = {"dict": dict, "pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}


def each(kinds):
    return pytest.mark.parametrize("make", kinds.values(), ids=kinds)


@each(COLUMNS)
def test_a_column_is_read_as_a_list_is(make, tickets):
    texts, labels = tickets
    texts[:4] = [None, "", "twelve bytes", "reçu 領収書 invoice"]
    wanted = TextClassifier(C=1).fit(texts, labels)
    found = TextClassifier(C=1).fit(make(texts), make(labels))
    np.testing.assert_array_equal(found.predict_proba(make(texts)), wanted.predict_proba(texts))
    assert found.score(make(texts), make(labels)) == wanted.score(texts, labels)
    counted = CountVectorizer().fit_transform(make(texts[1:]))
    assert (counted != CountVectorizer().fit_transform(texts[1:])).nnz == 0
    assert lexatlas.similar(make(texts), make(texts[2:8])) == lexatlas.similar(texts, texts[2:8])
    page = DocumentMap(n_clusters=3).fit(make(texts), make(labels)).to_html()
    assert page == DocumentMap(n_clusters=3).fit(texts, labels).to_html()


@each(BORROWED)
def test_arrow_strings_become_no_python_objects_and_outlive_their_column(make):
    column = make([f"text number {i} " * 50 for i in range(2000)])
    tracemalloc.start()
    documents = _inputs.texts(column)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100_000
    del column
    gc.collect()
    contents, _ = lexatlas._core.read_documents(documents, lexatlas._core.RunSettings())
    assert contents.documents.texts[1999] == "text number 1999 " * 50


@each(FRAMES)
def test_frames_of_texts_numbers_and_fields(make, tickets):
    texts, labels = tickets
    joined = TextClassifier(C=1).fit([f"{text}\n{text[:9]}" for text in texts], labels)
    frame = make({"body": texts, "title": [text[:9] for text in texts]})
    np.testing.assert_array_equal(
        TextClassifier(C=1).fit(frame, labels).predict_proba(frame), joined.predict_proba(frame)
    )
    assert len(set(DocumentMap(n_clusters=3).fit(frame).labels_)) == 3

    fields = {"text": texts, "price": [None, *range(119)], "desk": labels}
    wanted = TextClassifier(C=1, feature_fields=["price", "desk"]).fit(fields, labels)
    np.testing.assert_array_equal(wanted.predict_proba(make(fields)), wanted.predict_proba(fields))

    if make is dict:
        return
    X, y = load_iris(return_X_y=True)
    numbers = make(dict(zip("abcd", X.T, strict=True)))
    for kind in (SVC, LSSVR, DocumentMap, svm.SVC, svm.LinearSVC):
        found = kind().fit(numbers, make({"y": y})["y"]).predict(numbers)
        np.testing.assert_array_equal(found, kind().fit(X, y).predict(X))


@pytest.mark.parametrize("make", [pl.Series, pa.array, pd.Series])
def test_columns_of_vectors_and_of_label_lists(make, tickets):
    X, y = load_iris(return_X_y=True)
    np.testing.assert_array_equal(
        DocumentMap().fit(make(X.tolist())).labels_, DocumentMap().fit(X).labels_
    )
    assert SVC().fit(make(X.tolist()), y).score(X, y) > 0.9
    texts, labels = tickets
    lists = [[label, "any"] for label in labels]
    assert TextClassifier(C=1).fit(texts, make(lists)).score(texts, make(lists)) > 0.9


def test_what_is_not_text_is_refused_by_name():
    with pytest.raises(ValueError, match="a text must be a string, not int"):
        TextClassifier().fit(pl.Series([1, 2]), [0, 1])
    with pytest.raises(ValueError, match="collect it first"):
        DocumentMap().fit(pl.LazyFrame({"text": ["a"]}))


class Lent:
    """An array that has only DLPack. On a GPU it lends only a copy on the host."""

    def __init__(self, array, device=1):
        self.array, self.device = array, device

    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self, *, dl_device=None, **more):
        if self.device != 1 and dl_device != (1, 0):
            raise BufferError("the memory is a GPU's")
        return self.array.__dlpack__(**more)


def check_arrays(make, texts):
    X, y = load_iris(return_X_y=True)
    X = X.astype(np.float32)
    for kind in (SVC, LSSVR, LinearSVC, DocumentMap, svm.SVC, svm.NuSVR, svm.LinearSVC):
        found = kind(device="cpu").fit(make(X), make(y))
        wanted = kind(device="cpu").fit(X, y)
        np.testing.assert_array_equal(found.predict(make(X)), wanted.predict(X))
        if kind is not DocumentMap:
            assert found.score(make(X), make(y)) == wanted.score(X, y)
    assert lexatlas.similar(make(X), make(X[7])) == lexatlas.similar(X, X[7])
    given = WithVectors(texts, make(X[:120]))
    model = TextClassifier(C=1).fit(given, make(y[:120]), make(np.ones(120)))
    assert model.score(given, make(y[:120])) > 0.8


@pytest.mark.parametrize("device", [1, 2], ids=["cpu", "cuda"])
def test_dlpack_is_all_that_an_array_needs(device, tickets):
    check_arrays(lambda array: Lent(array, device), tickets[0])


def test_dlpack_on_the_host_is_not_copied():
    X = np.ones((3, 2), np.float32)
    assert np.shares_memory(lexatlas._columns.matrix(Lent(X)), X)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_pytorch(device, tickets):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    check_arrays(lambda array: torch.tensor(array, device=device), tickets[0])
    X, y = load_iris(return_X_y=True)
    learnt = torch.tensor(X, device=device, dtype=torch.bfloat16, requires_grad=True)
    assert SVC().fit(learnt, y).score(learnt.T.contiguous().T, y) > 0.9


def test_cupy(tickets):
    cupy = pytest.importorskip("cupy")
    if not cupy.is_available():
        pytest.skip("CuPy has no GPU")
    check_arrays(cupy.asarray, tickets[0])


@pytest.mark.parametrize("library", [pd, pl])
def test_set_output(library, tickets):
    texts = pd.Series(tickets[0], index=range(5, 125))
    pipeline = make_pipeline(DocumentMap(n_clusters=3)).set_output(transform=library.__name__)
    for found in (pipeline.fit_transform(texts), pipeline.transform(texts)):
        assert isinstance(found, library.DataFrame)
        assert list(found.columns) == ["map_column", "map_row"]
        np.testing.assert_array_equal(found, DocumentMap(n_clusters=3).fit_transform(texts))
        assert library is pl or found.index[0] == 5
