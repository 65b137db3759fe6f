"""lexatlas.svm, with scikit-learn's estimators as the oracle."""

import inspect
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm as theirs
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import check_estimator

from lexatlas import svm as ours

NAMES = ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM", "LinearSVC", "LinearSVR"]
FORMS = [np.asarray, sparse.csr_array]
DRAW = np.random.default_rng(1)
X, Y = make_classification(160, 8, n_informative=5, n_classes=4, random_state=1)
X[DRAW.random(X.shape) < 0.6] = 0
VALUES = X @ DRAW.normal(size=8) + DRAW.normal(size=160) + 3
WEIGHTS = DRAW.uniform(0.3, 3, 160)


def fit_both(name, rows, targets, weights=None, **parameters):
    return [
        getattr(module, name)(**parameters).fit(rows, targets, sample_weight=weights)
        for module in (ours, theirs)
    ]


def outputs(model, rows):
    return getattr(model, "decision_function", model.predict)(rows)


def plain(value):
    return value.toarray() if sparse.issparse(value) else value


@pytest.mark.parametrize("name", NAMES)
def test_parameters_and_their_defaults_are_scikit_learns(name):
    mine, other = (dict(inspect.signature(getattr(m, name)).parameters) for m in (ours, theirs))
    assert mine.keys() - other.keys() == {"device", "n_jobs"}
    for key, parameter in other.items():
        assert (mine[key].default, mine[key].kind) == (parameter.default, parameter.kind)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", NAMES)
def test_estimator_checks(name):
    # scikit-learn's fail the same checks.
    names = [f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse")]
    excused = dict.fromkeys(names, "the default tolerance does not give seven digits")
    if name == "NuSVC":
        excused["check_class_weight_classifiers"] = "there is no C for it to act on"
    check_estimator(getattr(ours, name)(), expected_failed_checks=excused)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
@pytest.mark.parametrize(
    ("name", "targets", "parameters"),
    [
        ("SVC", Y, {"class_weight": {1: 3}, "decision_function_shape": "ovo"}),
        ("SVC", np.array(["b", "a"])[Y % 2], {"class_weight": "balanced"}),
        ("NuSVC", Y, {"nu": 0.75}),
        ("SVR", VALUES, {"epsilon": 0.3, "gamma": "auto"}),
        ("NuSVR", VALUES, {"C": 2}),
        ("OneClassSVM", None, {"nu": 0.3}),
    ],
)
def test_kernel_machines_agree(name, targets, parameters, kernel, form):
    rows = form(X + 1 if name == "OneClassSVM" else X)
    mine, other = fit_both(name, rows, targets, WEIGHTS, kernel=kernel, tol=1e-6, **parameters)
    expected = outputs(other, rows)
    close = np.abs(outputs(mine, rows) - expected) <= 1e-3 * np.abs(expected).max()
    assert close.mean() > 0.99
    assert_allclose(mine.intercept_, other.intercept_, rtol=1e-3, atol=1e-3)
    for attribute in ("support_", "support_vectors_", "n_support_", "dual_coef_", "n_iter_"):
        assert type(getattr(mine, attribute)) is type(getattr(other, attribute))
    assert_array_equal(plain(mine.support_vectors_), plain(rows[mine.support_]))
    assert_array_equal(outputs(pickle.loads(pickle.dumps(mine)), rows), outputs(mine, rows))
    if kernel == "linear":
        assert_allclose(plain(mine.coef_), plain(other.coef_), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_rows_far_from_the_origin_lose_no_digits(kernel):
    far = 1e6 if kernel == "rbf" else 1e4
    near = theirs.SVR(kernel=kernel, tol=1e-6).fit(X / 100, VALUES)
    moved = ours.SVR(kernel=kernel, tol=1e-6).fit(X / 100 + far, VALUES)
    assert_allclose(moved.predict(X / 100 + far), near.predict(X / 100), atol=1e-3)


def test_a_lone_large_task_gives_the_same_with_a_cache_that_grows():
    rows, labels = make_classification(8000, 4, flip_y=0.9, random_state=1)
    alone = ours.SVC(device="cpu").fit(rows, labels)
    # With probabilities it is one of six tasks, which share a whole table.
    with pytest.warns(FutureWarning):
        among_others = ours.SVC(device="cpu", probability=True).fit(rows, labels)
    assert len(alone.support_) > 6500
    assert_array_equal(alone.dual_coef_, among_others.dual_coef_)


def test_the_coefficients_are_in_libsvms_layout():
    mine, other = fit_both("SVC", X + DRAW.normal(size=X.shape), Y, tol=1e-6)
    assert_array_equal(mine.support_, other.support_)
    assert_array_equal(mine.n_support_, other.n_support_)
    assert_allclose(mine.dual_coef_, other.dual_coef_, atol=1e-3)


@pytest.mark.parametrize(("name", "targets"), [("SVC", Y), ("NuSVR", VALUES), ("OneClassSVM", Y)])
def test_given_kernels_are_the_built_in_one(name, targets):
    weights = WEIGHTS * (np.arange(160) % 7 > 0)
    make = getattr(ours, name)
    expected = outputs(make(gamma=1 / 8, tol=1e-6).fit(X, targets, weights), X[:9] + 1)
    called = make(kernel=rbf_kernel, tol=1e-6).fit(X, targets, weights)
    given = make(kernel="precomputed", tol=1e-6).fit(rbf_kernel(X), targets, weights)
    assert_allclose(outputs(called, X[:9] + 1), expected, atol=1e-4)
    assert_allclose(outputs(given, rbf_kernel(X[:9] + 1, X)), expected, atol=1e-4)
    assert weights[given.support_].all()


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("classes", [2, 4])
def test_probabilities_differ_only_by_their_folds(classes):
    rows, labels = make_classification(800, 8, n_informative=5, n_classes=classes, random_state=1)
    mine, other = fit_both("SVC", rows, labels, probability=True, random_state=0)
    assert np.abs(mine.predict_proba(rows) - other.predict_proba(rows)).mean() < 0.02
    assert_allclose(mine.probA_, other.probA_, rtol=0.2)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("absent", [[0], [3], [1, 2], [0, 1, 2]])
def test_a_class_that_weighs_nothing_is_never_predicted(absent):
    model = ours.SVC(class_weight=dict.fromkeys(absent, 0), probability=True, tol=1e-6).fit(X, Y)
    assert_array_equal(model.classes_, range(4))
    assert not np.isin(model.predict(X), absent).any()
    assert model.predict_proba(X)[:, absent].max() < 0.1
    if len(absent) < 3:
        kept = ~np.isin(Y, absent)
        without = theirs.SVC(gamma=1 / 8 / X.var(), tol=1e-6).fit(X[kept], Y[kept])
        assert_array_equal(model.predict(X), without.predict(X))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "intercept", [{}, {"fit_intercept": False}, {"intercept_scaling": 3}], ids=str
)
@pytest.mark.parametrize(
    ("name", "targets", "parameters"),
    [
        ("LinearSVC", Y, {"class_weight": {0: 0, 2: 4}}),
        ("LinearSVC", Y % 2, {"dual": True, "class_weight": "balanced"}),
        ("LinearSVC", Y, {"loss": "hinge"}),
        ("LinearSVC", Y, {"penalty": "l1"}),
        ("LinearSVC", Y, {"multi_class": "crammer_singer", "class_weight": {1: 2}}),
        ("LinearSVC", Y % 2, {"multi_class": "crammer_singer"}),
        ("LinearSVR", VALUES, {"epsilon": 0.2}),
        ("LinearSVR", VALUES, {"loss": "squared_epsilon_insensitive", "epsilon": 0.5}),
        ("LinearSVR", VALUES, {"loss": "squared_epsilon_insensitive", "dual": True}),
    ],
)
def test_linear_machines_agree(name, targets, parameters, intercept, form):
    exact = {"C": 0.1, "tol": 1e-8, "max_iter": 100_000, "random_state": 0}
    mine, other = fit_both(name, form(X), targets, WEIGHTS, **exact, **parameters, **intercept)
    assert mine.n_iter_ < 100_000
    assert_allclose(mine.coef_, other.coef_, atol=1e-4, strict=True)
    assert_allclose(mine.intercept_, other.intercept_, atol=1e-4, strict=True)
    assert_array_equal(mine.coef_ == 0, other.coef_ == 0)
    assert_allclose(outputs(mine, form(X)), outputs(other, form(X)), atol=1e-3, strict=True)


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_many_classes_of_many_rows_are_fitted_together(device):
    rows = sparse.random_array((2000, 3000), density=0.02, format="csr", rng=DRAW) / 4
    labels = (rows @ DRAW.normal(size=(3000, 18))).argmax(axis=1)
    weights = DRAW.integers(0, 3, 2000)
    mine = ours.LinearSVC(device=device).fit(rows, labels, weights)
    other = theirs.LinearSVC().fit(rows, labels, weights)
    assert 2 < mine.n_iter_ < 1000
    assert_allclose(mine.decision_function(rows), other.decision_function(rows), atol=0.02)
    with pytest.warns(ConvergenceWarning):
        assert ours.LinearSVC(device=device, max_iter=2).fit(rows, labels).n_iter_ == 2


@pytest.mark.parametrize("name", NAMES)
def test_a_fit_draws_from_numpys_generator_as_theirs_does(name):
    def next_draw(module):
        np.random.seed(1)
        getattr(module, name)(tol=0.1).fit(X, Y)
        return np.random.random()

    assert next_draw(ours) == next_draw(theirs)


@pytest.mark.parametrize(
    ("model", "rows", "weights", "message"),
    [
        (ours.SVC(C=-1), X, None, "'C' parameter of SVC"),
        (ours.SVC(class_weight={0: -1}), X, None, "must not be negative"),
        (ours.SVC(device="abacus"), X, None, "abacus"),
        (ours.SVC(), X, WEIGHTS[1:], "sample_weight has the shape"),
        (ours.SVC(kernel="precomputed"), X, None, "square matrix"),
        (ours.SVR(kernel="poly", gamma=1e20), X, None, "overflow"),
        (ours.NuSVC(nu=1), X, WEIGHTS, "at most 0.9"),
        (ours.LinearSVC(class_weight={0: -1}), X, None, "a weight of 0 or more"),
        (ours.LinearSVR(dual=False), X, None, "needs a squared loss"),
    ],
)
def test_errors_name_the_cause(model, rows, weights, message):
    with pytest.raises(ValueError, match=message):
        model.fit(rows, Y, weights)
