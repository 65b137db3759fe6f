"""What the command tells of a model, from Python. The command is the oracle."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file, load_iris
from sklearn.linear_model import Ridge
from sklearn.metrics import confusion_matrix

import lexatlas
from lexatlas import (
    LPSVC,
    LSSVC,
    SVC,
    SVR,
    Files,
    LinearSVC,
    Search,
    TextClassifier,
    TextRegressor,
)

IRIS = load_iris(return_X_y=True)


@pytest.fixture
def flawed(tickets, tmp_path):
    """With a wrong label in rows 30 and 61, also in tickets.csv."""
    texts, labels = tickets
    labels[30], labels[61] = "login", "shipping"
    table = pd.DataFrame({"text": texts, "label": labels, "thread": np.arange(120) // 6})
    table["day"] = pd.date_range("2024-01-01", periods=120)
    table.to_csv(tmp_path / "tickets.csv", index=False)
    return table


def test_evaluation(flawed, shell, tmp_path):
    model = TextClassifier(C=0.1).fit(flawed.text, flawed.label)
    model.save(tmp_path / "model")
    found = model.evaluate(flawed.text, flawed.label, reject=True)
    assert found.figures == json.loads(shell("lexatlas evaluate model tickets.csv --reject --json"))
    assert str(found) == shell("lexatlas evaluate model tickets.csv --reject").rstrip()
    assert model.evaluate(Files(tmp_path / "tickets.csv"), reject=0.05).figures == found.figures
    wanted = confusion_matrix(flawed.label, model.predict(flawed.text))
    np.testing.assert_array_equal(found.confusion, wanted)
    assert found.classes.support.to_dict() == flawed.label.value_counts().to_dict()
    assert sorted(found.mistakes.id) == ["31", "62"]
    assert found.coverage.coverage.iloc[-1] == 1
    assert len(found.thresholds) == 3
    found.write(tmp_path / "page.html")
    assert flawed.text[30] in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("names", [[5, 10, 20], ["1.0", "2.0", "+3"]])
def test_an_evaluation_has_the_classes_as_they_were_given(names):
    X, y = IRIS[0], np.array(names)[IRIS[1]]
    model = SVC().fit(X, y)
    found = model.evaluate(X, y)
    assert found.figures["accuracy"] == pytest.approx(model.score(X, y))
    assert set(found.classes.index) == set(names)


def test_evaluation_of_values_and_of_several_labels(tickets):
    X, y = IRIS
    model = SVR().fit(X, y)
    found = model.evaluate(X, y)
    assert found.figures["mse"] == pytest.approx(np.mean((model.predict(X) - y) ** 2), rel=1e-5)
    assert not hasattr(found, "confusion")
    marks = np.array([[label == "login", label != "login", 1] for label in tickets[1]], int)
    model = TextClassifier().fit(tickets[0], marks)
    assert model.evaluate(tickets[0], marks).classes.support.tolist() == [40, 80, 120]


def test_suspects(flawed, shell, tmp_path):
    shell("lexatlas train tickets.csv -o model --suspects suspects.csv")
    wanted = pd.read_csv(tmp_path / "suspects.csv", dtype={"id": str})
    wanted["text"] = wanted.text.str.rstrip()
    model = TextClassifier()
    found = model.suspects(flawed.text, flawed.label)
    assert sorted(found.document) == [30, 61]
    pd.testing.assert_frame_equal(found.drop(columns="document"), wanted, atol=1e-3)
    assert not model.__sklearn_is_fitted__()
    weights = np.arange(120) >= 9
    assert sorted(model.suspects(flawed.text, flawed.label, sample_weight=weights).document) == [
        30,
        61,
    ]

    X, y = IRIS[0], IRIS[1].copy()
    y[3] = 2
    assert SVC().suspects(X, y).loc[0, ["document", "label", "suggested"]].tolist() == [3, 2, 0]


def test_explanations_and_strongest_terms(flawed, shell, tmp_path):
    model = TextClassifier().fit(flawed.text, flawed.label)
    assert model.summary_ == shell("lexatlas train tickets.csv -o model")
    wanted = json.loads(shell("lexatlas inspect model --json --top 3"))["strongest_terms"]
    found = model.strongest_terms(3).groupby("label").term.agg(list).to_dict()
    assert found == {label: [one["term"] for one in terms] for label, terms in wanted.items()}
    words = model.explanations(["please refund", "the parcel"]).groupby("document").word.first()
    assert words.tolist() == ["refund", "parcel"]
    with pytest.raises(ValueError, match="only a linear model"):
        SVC().fit(*IRIS).strongest_terms()


@pytest.mark.parametrize(
    ("name", "field", "option"), [("groups", "thread", "group"), ("times", "day", "time")]
)
def test_held_out_by_group_or_time(name, field, option, flawed, shell, tmp_path):
    shell(f"lexatlas train tickets.csv -o model --{option}-field {field}")
    wanted = TextClassifier.load(tmp_path / "model").predict_proba(flawed.text)
    files = Files(tmp_path / "tickets.csv", **{f"{option}_field": field})
    assert not np.array_equal(
        TextClassifier().fit(flawed.text, flawed.label).predict_proba(files), wanted
    )
    for model in (
        TextClassifier().fit(flawed.text, flawed.label, **{name: flawed[field]}),
        TextClassifier().fit(files),
    ):
        np.testing.assert_array_equal(model.predict_proba(flawed.text), wanted)


def test_search(shell, tmp_path):
    X, y = IRIS
    dump_svmlight_file(X, y, str(tmp_path / "iris.svm"), zero_based=False)
    shell("lexatlas train iris.svm -o model --solver smo --kernel rbf --search")
    wanted = json.loads((tmp_path / "model.search.json").read_text())
    search = pickle.loads(pickle.dumps(Search(SVC()).fit(X, y)))
    pd.testing.assert_frame_equal(search.results_, pd.DataFrame(wanted["cells"]), atol=1e-4)
    assert search.best_score_ == wanted["best"]["accuracy"]
    assert search.picture_.startswith("<svg")
    refitted = SVC(**search.best_params_).fit(X, y)
    np.testing.assert_allclose(
        search.decision_function(X), refitted.decision_function(X), atol=1e-2
    )
    assert not hasattr(search, "predict_proba")

    given = Search(SVR(), C=[1e-3, 10], gamma=0.1, folds=3).fit(X, y, groups=np.arange(150) % 9)
    assert given.best_params_ == {"C": 10, "gamma": 0.1}
    assert list(Search(LinearSVC(), C=[1, 2]).fit(X, y).best_params_) == ["C"]
    with pytest.raises(ValueError, match="use GridSearchCV"):
        Search(Ridge()).fit(X, y)


def test_lp_svm_and_other_solvers_for_texts(tickets, shell, tmp_path):
    X, y = IRIS
    dump_svmlight_file(X, y, str(tmp_path / "iris.svm"), zero_based=False)
    shell("lexatlas train iris.svm -o model --solver lp -C 2")
    found = LPSVC(C=2).fit(X, y)
    wanted = LPSVC.load(tmp_path / "model").decision_function(X)
    np.testing.assert_allclose(found.decision_function(X), wanted, atol=1e-4)
    np.testing.assert_allclose(X @ found.coef_.T + found.intercept_, wanted, atol=1e-4)
    assert (found.coef_ == 0).any()
    assert not hasattr(LPSVC(kernel="rbf").fit(X, y), "coef_")
    texts, labels = tickets
    model = TextClassifier(solver="lssvm", kernel="rbf").fit(texts, labels)
    assert "LS-SVM" in model.summary_
    np.testing.assert_allclose(model.predict_proba(texts).sum(axis=1), 1, atol=1e-6)
    values = [len(label) for label in labels]
    assert TextRegressor().fit(texts, values).score(texts, values) > 0.9


@pytest.mark.parametrize("kind", [SVC, LSSVC, LinearSVC, LPSVC])
@pytest.mark.parametrize("probability", [False, True])
def test_a_class_that_weighs_nothing_is_never_the_answer(kind, probability):
    X, y = IRIS
    model = kind(class_weight={1: 0}, probability=probability).fit(X, y)
    without = kind(probability=probability).fit(X[y != 1], y[y != 1])
    np.testing.assert_array_equal(model.predict(X), without.predict(X))
    np.testing.assert_array_equal(model.decision_function(X).argmax(axis=1), model.predict(X))
    assert model.classes_.tolist() == [0, 1, 2]
    assert not probability or not model.predict_proba(X)[:, 1].any()
    if kind is LinearSVC and not probability:
        assert model.coef_.shape == (3, 4)
    two = kind(class_weight={1: 0}, probability=probability).fit(X[50:], y[50:])
    assert set(two.predict(X[50:])) == {2}


def test_class_weights_of_zero_that_cannot_be_right(flawed, shell):
    assert "2 classes" in shell("lexatlas train tickets.csv -o model --class-weight login=0")
    for weights, cause in [
        ({7: 0}, 'no class is called "7"'),
        ({0: 0, 1: 0, 2: 0}, "every example has the weight 0"),
        ({0: -1}, "not 0 or more"),
    ]:
        with pytest.raises(ValueError, match=cause):
            SVC(class_weight=weights).fit(*IRIS)


def test_forecast(shell, tmp_path):
    hours = pd.date_range("2024-03-30", periods=96, freq="h", tz="Europe/Paris")
    bits = pd.Series(100 + 30 * np.sin(np.arange(96) / 12 * 2 * np.pi), hours, name="bits").round(1)
    bits.to_csv(tmp_path / "bits.csv", index=False)
    wanted = json.loads(shell("lexatlas forecast bits.csv --horizon 3 --backtest 0.25 --json"))
    values = [point["value"] for point in wanted["forecast"]]
    for series, first in [
        (bits, hours[-1] + pd.Timedelta("1h")),
        (bits.tolist(), 96),
        (tmp_path / "bits.csv", "97"),
    ]:
        found = lexatlas.forecast(series, 3, backtest=0.25)
        assert found.future.forecast.tolist() == values
        assert found.future.index[0] == first
        assert found.backtest.actual.tolist() == bits[-24:].tolist()
        assert found.figures["rmse"] == wanted["rmse"]
    assert found.svg.startswith("<svg")
    for series, cause in [
        (bits.drop(hours[9]), "do not rise evenly"),
        (bits[::-1], "do not rise evenly"),
        (bits.mask(hours == hours[9]), "point 10 of the series is nan"),
        (bits[:5], "too short"),
    ]:
        with pytest.raises(ValueError, match=cause):
            lexatlas.forecast(series)
