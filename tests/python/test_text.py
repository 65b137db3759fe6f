import html
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction import text
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

from lexatlas import DocumentMap, LinearSVC, TextClassifier, TfidfVectorizer

STORED = Path(__file__).parents[1] / "stored"


def test_tfidf_is_scikit_learns(tickets):
    texts, _ = tickets
    options = {"ngram_range": (1, 2), "min_df": 2, "max_df": 0.3, "sublinear_tf": False}
    ours, theirs = TfidfVectorizer(**options), text.TfidfVectorizer(**options)
    expected = theirs.fit_transform(texts).toarray()
    np.testing.assert_allclose(ours.fit_transform(iter(texts)).toarray(), expected, atol=1e-6)
    np.testing.assert_allclose(ours.transform(texts).toarray(), expected, atol=1e-6)
    np.testing.assert_allclose(ours.idf_, theirs.idf_, rtol=1e-6)
    assert ours.vocabulary_ == theirs.vocabulary_


def test_stop_words_are_a_language_a_file_or_the_words_themselves(tmp_path):
    def terms(stop_words, **more):
        fitted = TfidfVectorizer(stop_words=stop_words, **more).fit(["the red und fish"])
        return list(fitted.vocabulary_)

    assert terms("english") == ["fish", "red", "und"]
    assert terms("english", language="de") == ["fish", "red"]
    assert terms(frozenset({"Red"})) == ["fish", "the", "und"]
    (tmp_path / "words").write_text("fish\nund\n")
    assert terms(tmp_path / "words") == ["red", "the"]


def test_texts_come_in_many_forms():
    vectorizer = TfidfVectorizer().fit(["red fish", "blue fish"])
    expected = vectorizer.transform(["red fish", ""]).toarray()
    for form in (
        pd.Series(["red fish", None], index=[7, 3]),
        pd.Series(["red fish", pd.NA], dtype="string"),
        pd.DataFrame({"subject": ["red", np.nan], "body": ["fish", ""]}),
        np.array([b"red \xff fish", b""]),
        ("red \udcff fish", None),
    ):
        np.testing.assert_array_equal(vectorizer.transform(form).toarray(), expected)
    for wrong, message in (("red fish", "put it in a list"), ([1], "not int"), ([], "no doc")):
        with pytest.raises(ValueError, match=message):
            vectorizer.transform(wrong)


def test_pipelines_are_searched_in_other_processes(tickets):
    pipeline = make_pipeline(TfidfVectorizer(), LinearSVC())
    grid = {"tfidfvectorizer__max_features": np.array([1, 100]), "linearsvc__C": [0.5, 1]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2).fit(*tickets)
    assert search.best_params_["tfidfvectorizer__max_features"] == 100
    assert search.best_score_ == 1
    assert GridSearchCV(TextClassifier(), {"C": [1, 4]}, cv=2).fit(*tickets).best_score_ == 1


def test_the_classifier_is_the_commands(tickets, shell, tmp_path):
    table = pd.DataFrame(dict(zip(["text", "label"], tickets, strict=True)))
    table.to_csv(tmp_path / "in.csv", index=False)
    model = TextClassifier().fit(table.text, table.label)
    model.save(tmp_path / "ours")
    shell("lexatlas train in.csv -o theirs; cmp ours theirs")
    assert model.description_["training"]["held_out"]["accuracy"] == 1
    loaded = TextClassifier.load(tmp_path / "theirs")
    assert list(loaded.predict(["my parcel is lost"])) == ["shipping"]
    np.testing.assert_allclose(loaded.predict_proba(["refund", ""]).sum(axis=1), 1)
    with pytest.raises(ValueError, match="1 of the labels are missing"):
        TextClassifier().fit(table.text, table.label.shift())


def test_several_labels_are_answered_as_they_were_given(tickets):
    texts, labels = tickets
    texts = [f"{words} angry" if i % 2 else words for i, words in enumerate(texts)]
    lists = [[label, "angry"] if i % 2 else [label] for i, label in enumerate(labels)]
    model = TextClassifier().fit(texts, lists)
    assert set(model.predict(texts)[1]) == {"login", "angry"}
    assert model.score(texts, lists) > 0.95
    single = TextClassifier().fit(texts, [[label] for label in labels])
    assert single.predict(texts)[0] == ["billing"]
    marks = np.column_stack([MultiLabelBinarizer().fit_transform(lists), np.zeros(len(texts))])
    assert TextClassifier().fit(texts, marks).score(texts, marks) > 0.95


def test_weights_decide_between_labels_and_zero_leaves_a_text_out(tickets):
    texts, labels = tickets
    doubled = TextClassifier().fit(texts * 2, labels + ["other"] * 120, [1] * 120 + [9] * 120)
    assert set(doubled.predict(texts)) == {"other"}
    weighted = TextClassifier().fit([*texts, "zebra"], [*labels, "login"], [1] * 120 + [0])
    plain = TextClassifier().fit(texts, labels)
    np.testing.assert_allclose(weighted.predict_proba(texts), plain.predict_proba(texts))
    with pytest.raises(ValueError, match='document "2" has the weight "-1"'):
        TextClassifier().fit(["a", "b"], ["x", "y"], [1, -1])


def test_the_librarys_warnings_are_pythons():
    with pytest.warns(UserWarning, match="only one example"):
        TextClassifier().fit(["a", "a b", "c"], ["x", "x", "y"])


def test_a_map_finds_the_topics_and_places_new_texts(tickets, shell, tmp_path):
    texts, labels = tickets
    topics = DocumentMap(n_clusters=3, shape=(5, 4))
    assert adjusted_rand_score(topics.fit_predict(texts), labels) == 1
    assert list(topics.predict([texts[0], "zebra"])) == [topics.labels_[0], -1]
    np.testing.assert_array_equal(topics.transform(texts) @ [1, 5], topics.units_)
    np.testing.assert_array_equal(topics.fit_transform(iter(texts)), topics.transform(texts))
    topics.write(tmp_path / "map")
    placed = json.loads(shell(f"echo {texts[1]} | lexatlas place map - --format lines"))
    assert placed["unit"] == topics.units_[1]
    assert DocumentMap.load(tmp_path / "map").to_html() == topics.to_html()


def test_a_map_takes_vectors_too(tickets):
    rows = TfidfVectorizer().fit_transform(tickets[0])
    for form in (rows, rows.toarray(), rows.toarray().tolist(), pd.DataFrame(rows.toarray())):
        assert adjusted_rand_score(DocumentMap(n_clusters=3).fit_predict(form), tickets[1]) == 1


def test_a_map_shows_its_page_in_a_frame_of_its_own(tickets):
    topics = DocumentMap(n_clusters=3)
    assert "<iframe" not in topics._repr_html_()
    shown = topics.fit([*tickets[0], 'refund "></iframe><b>'])._repr_mimebundle_()["text/html"]
    assert shown.count("<") == 2
    assert html.unescape(shown.split('srcdoc="')[1].split('"')[0]) == topics.to_html()


@pytest.mark.parametrize("kind", [TfidfVectorizer, TextClassifier, DocumentMap])
def test_pickles_answer_alike(kind, tickets):
    fitted = kind().fit(*tickets)
    copy = pickle.loads(pickle.dumps(fitted))
    method = "predict_proba" if kind is TextClassifier else "transform"
    assert (getattr(copy, method)(tickets[0]) != getattr(fitted, method)(tickets[0])).sum() == 0


def test_stored_pickles_give_their_answers():
    files = sorted(STORED.glob("v*/python.pickle"))
    cases = [case for file in files for case in pickle.loads(file.read_bytes())]
    assert cases
    for estimator, method, data, expected in cases:
        found = getattr(estimator, method)(data)
        found = found.toarray() if method == "transform" else found
        np.testing.assert_allclose(found, expected, atol=1e-3)
        assert "device" in estimator.get_params()
