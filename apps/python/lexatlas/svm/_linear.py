"""Linear machines. `coef_` and `intercept_` are the whole model."""

import warnings
from dataclasses import field
from numbers import Integral
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import compute_class_weight
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from lexatlas import _core
from lexatlas._estimator import Array, Seed, parameters, told
from lexatlas._inputs import Matrix, settings
from lexatlas._predictor import ClassWeight
from lexatlas.svm import _machine
from lexatlas.svm._machine import CLASS_WEIGHT, NOT_NEGATIVE, POSITIVE, Machine, Rules, dense

PRECISIONS = [np.float64, np.float32]


@parameters
class LinearMachine(Machine):
    dual: bool | Literal["auto"] = "auto"
    tol: float = 1e-4
    C: float = 1.0
    fit_intercept: bool = True
    intercept_scaling: float = 1.0
    verbose: int = 0
    random_state: Seed = None
    max_iter: int = 1000

    _parameter_constraints: ClassVar[Rules] = Machine._parameter_constraints | {
        "dual": ["boolean", StrOptions({"auto"})],
        "C": [POSITIVE],
        "fit_intercept": ["boolean"],
        "intercept_scaling": [POSITIVE],
        "random_state": ["random_state"],
        "max_iter": [Interval(Integral, 0, None, closed="left")],
    }

    def _training_data(
        self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[Any, Array, Array]:
        self._validate_params()
        rows, targets = self._validated(X, y, dtype=PRECISIONS)
        return rows, targets, _machine.row_weights(sample_weight, len(targets))

    def _formulation(self, penalty: str, loss: str, rows: Any) -> dict[str, object]:
        """Of the methods for a penalty and a loss, the one that `dual` asks for."""
        squared = loss.startswith("squared_")
        methods = {True: "dual"} if penalty == "l2" else {}
        if squared:
            methods[False] = "primal" if penalty == "l2" else "l1"
        dual = self.dual
        if dual == "auto":
            dual = rows.shape[0] < rows.shape[1] if len(methods) == 2 else True in methods
        if dual not in methods:
            raise ValueError(
                f"Unsupported set of arguments: {penalty=}, {loss=}, dual={dual}. "
                "An l1 penalty needs dual=False, and that needs a squared loss."
            )
        return {"method": methods[bool(dual)], "squared": squared}

    def _solve(self, rows: Any, outcomes: _core.Outcomes, weights: Array, **more: object) -> None:
        chosen = settings(
            _core.LinearSvmSettings,
            cost=self.C,
            constant=self.intercept_scaling if self.fit_intercept else 0,
            tolerance=self.tol,
            max_iterations=self.max_iter,
            **more,
        )
        run = self._run(_machine.drawn_seed(self.random_state))
        svm = told(_core.LinearSvm.fit(_machine.weighed(rows, weights), outcomes, chosen, run))
        by_feature = svm.weights.reshape(rows.shape[1] + 1, -1)
        self.coef_: Any = by_feature[:-1].T
        self.intercept_: Any = by_feature[-1] if self.fit_intercept else 0.0
        self.n_iter_ = svm.iterations
        self._say(f"{self.n_iter_} iterations")
        if self.n_iter_ >= self.max_iter:
            # In scikit-learn's words, since scripts filter by them.
            message = "Liblinear failed to converge, increase the number of iterations."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _outputs(self, X: Matrix) -> Array:
        check_is_fitted(self, "coef_")
        rows = self._validated(X, reset=False)
        return np.asarray(dense(rows @ self.coef_.T) + self.intercept_)


@parameters
class LinearSVC(ClassifierMixin, LinearMachine):
    """Linear classification, with the parameters and attributes of `sklearn.svm.LinearSVC`."""

    penalty: Literal["l2", "l1"] = field(default="l2", kw_only=False)
    loss: Literal["squared_hinge", "hinge"] = field(default="squared_hinge", kw_only=False)
    multi_class: Literal["ovr", "crammer_singer"] = "ovr"
    intercept_scaling: float = 1
    class_weight: ClassWeight = None

    _parameter_constraints: ClassVar[Rules] = LinearMachine._parameter_constraints | {
        "penalty": [StrOptions({"l2", "l1"})],
        "loss": [StrOptions({"squared_hinge", "hinge"})],
        "multi_class": [StrOptions({"ovr", "crammer_singer"})],
        "class_weight": CLASS_WEIGHT,
    }

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, labels, weights = self._training_data(X, y, sample_weight)
        self.classes_, numbers = _machine.numbered_classes(labels)
        formulation: dict[str, object] = {"method": self.multi_class}
        if self.multi_class == "ovr":
            formulation = self._formulation(self.penalty, self.loss, rows)
        with np.errstate(divide="ignore"):
            factors = compute_class_weight(
                self.class_weight, classes=self.classes_, y=labels, sample_weight=weights
            )
        # To balance a class that weighs nothing would take an infinite factor.
        factors[np.bincount(numbers, weights) == 0] = 1
        outcomes = _machine.class_outcomes(self.classes_, numbers)
        self._solve(rows, outcomes, weights, class_weights=factors.tolist(), **formulation)
        return self

    def decision_function(self, X: Matrix) -> Array:
        """Each class's margin. Of two classes, the second's."""
        margins = self._outputs(X)
        return margins.ravel() if margins.ndim == 2 and margins.shape[1] == 1 else margins

    def predict(self, X: Matrix) -> Array:
        margins = self.decision_function(X)
        best = (margins > 0).astype(int) if margins.ndim == 1 else margins.argmax(axis=1)
        return np.asarray(self.classes_[best])

    def sparsify(self) -> Self:
        """Makes `coef_` sparse, which saves memory after an l1 penalty."""
        check_is_fitted(self)
        self.coef_ = _machine.compressed(self.coef_)
        return self

    def densify(self) -> Self:
        check_is_fitted(self)
        self.coef_ = dense(self.coef_)
        return self


@parameters
class LinearSVR(RegressorMixin, LinearMachine):
    """Linear regression, with the parameters and attributes of `sklearn.svm.LinearSVR`."""

    epsilon: float = 0.0
    loss: Literal["epsilon_insensitive", "squared_epsilon_insensitive"] = "epsilon_insensitive"

    _parameter_constraints: ClassVar[Rules] = LinearMachine._parameter_constraints | {
        "epsilon": [NOT_NEGATIVE],
        "loss": [StrOptions({"epsilon_insensitive", "squared_epsilon_insensitive"})],
    }

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, values, weights = self._training_data(X, y, sample_weight)
        formulation = self._formulation("l2", self.loss, rows)
        outcomes = _machine.value_outcomes(values)
        self._solve(rows, outcomes, weights, epsilon=self.epsilon, **formulation)
        self.coef_ = self.coef_.ravel()
        return self

    def predict(self, X: Matrix) -> Array:
        return self._outputs(X)
