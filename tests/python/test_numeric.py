import json

import numpy as np
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.datasets import dump_svmlight_file, load_diabetes, load_iris
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks

import lexatlas
from lexatlas import LSSVC, LSSVR, SVC, SVR, LinearSVC

X, Y = load_iris(return_X_y=True)


@pytest.mark.filterwarnings("ignore:stopped at the limit")  # Some checks' data is unscaled.
@parametrize_with_checks([SVC(), SVC(probability=True), SVR(), LinearSVC(), LSSVC(), LSSVR()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
def test_svc_decides_as_scikit_learns(kernel):
    options = {"kernel": kernel, "C": 2, "class_weight": {1: 3}, "tol": 1e-5}
    ours, theirs = (kind(**options).fit(X[50:], Y[50:]) for kind in (SVC, svm.SVC))
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=0.02)


def test_svr_predicts_as_scikit_learns():
    rows, values = load_diabetes(return_X_y=True)
    options = {"C": 100, "epsilon": 5, "gamma": "auto"}
    ours, theirs = (kind(**options).fit(rows, values) for kind in (SVR, svm.SVR))
    np.testing.assert_allclose(ours.predict(rows), theirs.predict(rows), atol=0.05)


@pytest.mark.parametrize("first", [0, 50])
def test_linear_weights_are_liblinears(first):
    rows, labels = X[first:] - X.mean(axis=0), Y[first:]
    ours, theirs = (kind(tol=1e-6).fit(rows, labels) for kind in (LinearSVC, svm.LinearSVC))
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=0.01)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=0.01)


def test_lssvr_solves_its_system():
    kernel, ones = rbf_kernel(X, gamma=0.5), np.ones((len(X), 1))
    system = np.block([[kernel + np.eye(len(X)) / 10, ones], [ones.T, 0]])
    *alpha, bias = np.linalg.solve(system, np.append(Y, 0))
    found = LSSVR(C=10, gamma=0.5).fit(sparse.csc_matrix(X), Y).predict(X)
    np.testing.assert_allclose(found, kernel @ alpha + bias, atol=1e-3)


def test_iterations_do_not_depend_on_the_targets_mean():
    model = LSSVR(C=10, method="cg", tol=1e-4)
    expected = model.fit(X, Y).predict(X)
    np.testing.assert_allclose(model.fit(X, Y + 1e5).predict(X) - 1e5, expected, atol=1e-3)
    np.testing.assert_allclose(model.fit(X, np.full(len(X), 0.1)).predict(X), 0.1)


@pytest.mark.parametrize("names", [["10", "9", "1.0"], [" a", "a", "é"], [-1.0, 0.0, 2.0]])
def test_labels_come_back_as_they_were_given(names):
    labels = np.array(names)[Y]
    model = SVC(probability=True).fit(X, labels)
    assert model.score(X, labels) > 0.9
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()


def test_models_are_shared_with_the_command(shell, tmp_path):
    dump_svmlight_file(X, Y, str(tmp_path / "iris.libsvm"), zero_based=False)
    model = SVC().fit(X, Y)
    model.save(tmp_path / "ours")
    lines = shell("lexatlas predict ours iris.libsvm").splitlines()
    assert [int(json.loads(line)["label"]) for line in lines] == list(model.predict(X))
    shell("lexatlas train iris.libsvm --solver smo -o theirs")
    assert (SVC.load(tmp_path / "theirs").predict(X) == model.predict(X)).all()
    with pytest.raises(ValueError, match="is a classifier"):
        SVR.load(tmp_path / "theirs")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"C": -1}, "C: -1 is not a number above 0"),
        ({"kernel": "cubic"}, "is not one of"),
        ({"gamma": "large"}, "gamma: 'large'"),
        ({"device": "tpu"}, "is not one of cpu, cuda, opencl"),
        ({"class_weight": {7: 2}}, 'no class is called "7"'),
    ],
)
def test_a_wrong_parameter_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        SVC(**options).fit(X, Y)


def test_a_loaded_model_knows_its_width_and_outlives_its_file(tmp_path):
    fitted = LinearSVC().fit(X - X.mean(axis=0), Y)
    fitted.save(tmp_path / "model")
    loaded = LinearSVC.load(tmp_path / "model")
    (tmp_path / "model").write_bytes(b"")
    np.testing.assert_array_equal(loaded.coef_, fitted.coef_)
    with pytest.raises(ValueError, match="expecting 4 features"):
        loaded.predict(X[:, :3])
    with pytest.raises(FileNotFoundError):
        LinearSVC.load(tmp_path / "missing")


@pytest.mark.parametrize(
    ("make", "use"),
    [("train", "predict"), ("cluster", "place"), ("cluster --scale standard", "place")],
)
def test_the_command_refuses_a_matrix_of_another_width(make, use, shell, tmp_path):
    np.savez(tmp_path / "in.npz", X=np.column_stack([X, np.zeros(len(X))]), y=Y)
    np.save(tmp_path / "narrow.npy", X)
    shell(f"lexatlas {make} in.npz -o model; lexatlas {use} model in.npz")
    refusal = shell(f"lexatlas {use} model narrow.npy 2>&1", status=1)
    assert "has 4 columns, but the model was made from 5" in refusal


def test_the_command_evaluates_labels_however_they_were_spelled(shell, tmp_path):
    dump_svmlight_file(X, Y, str(tmp_path / "iris.libsvm"), zero_based=False)
    labels = np.array(["0.0", "+1", "2"])[Y]
    model = SVC(class_weight={"+1": 2}).fit(X, labels)
    model.save(tmp_path / "model")
    found = json.loads(shell("lexatlas evaluate model iris.libsvm --json"))
    assert found["accuracy"] == model.score(X, labels)


def test_a_damaged_file_is_refused(tmp_path):
    SVC().fit(X, Y).save(tmp_path / "model")
    (tmp_path / "model").write_bytes((tmp_path / "model").read_bytes()[:-1])
    with pytest.raises(lexatlas.Error, match="truncated or altered"):
        SVC.load(tmp_path / "model")
