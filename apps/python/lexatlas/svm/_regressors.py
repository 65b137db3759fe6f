"""Kernel machines with one decision function: regression, and finding outliers."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OutlierMixin, RegressorMixin

from lexatlas import _core
from lexatlas._estimator import Array, parameters
from lexatlas.svm._kernel import COST, NU, KernelMachine
from lexatlas.svm._machine import NOT_NEGATIVE, Rules, value_outcomes


class SingleMachine(KernelMachine):
    def _solve(self, rows: Any, outcomes: _core.Outcomes, weights: Array) -> _core.KernelSvm:
        svm = super()._solve(rows, outcomes, weights)
        self.n_support_ = self.n_support_[:1]
        self.n_iter_ = int(svm.iterations[0])
        return svm

    def _values(self, X: Any) -> Array:
        return np.concatenate(list(self._decide(X))).ravel()


@parameters
class KernelRegressor(RegressorMixin, SingleMachine):
    C: float = 1.0

    _parameter_constraints: ClassVar[Rules] = KernelMachine._parameter_constraints | {"C": [COST]}

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, values, weights = self._training_data(X, y, sample_weight)
        self._solve(rows, value_outcomes(values), weights)
        return self

    def predict(self, X: Any) -> Array:
        return self._values(X)


@parameters
class SVR(KernelRegressor):
    """Support vector regression, with the parameters and attributes of `sklearn.svm.SVR`."""

    epsilon: float = 0.1

    _parameter_constraints: ClassVar[Rules] = KernelRegressor._parameter_constraints | {
        "epsilon": [NOT_NEGATIVE]
    }

    def _formulation(self) -> dict[str, object]:
        return {"type": "epsilon_svr", "cost": self.C, "epsilon": self.epsilon}


@parameters
class NuSVR(KernelRegressor):
    """Nu-support vector regression, with the parameters and attributes of `sklearn.svm.NuSVR`."""

    nu: float = 0.5

    _parameter_constraints: ClassVar[Rules] = KernelRegressor._parameter_constraints | {"nu": [NU]}

    def _formulation(self) -> dict[str, object]:
        return {"type": "nu_svr", "cost": self.C, "nu": self.nu}


@parameters
class OneClassSVM(OutlierMixin, SingleMachine):
    """Outlier detection, with the parameters and attributes of `sklearn.svm.OneClassSVM`."""

    nu: float = 0.5

    _parameter_constraints: ClassVar[Rules] = KernelMachine._parameter_constraints | {"nu": [NU]}

    def fit(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        rows, _, weights = self._training_data(X, None, sample_weight)
        self._solve(rows, _core.Outcomes(), weights)
        self.offset_ = -self.intercept_
        return self

    def decision_function(self, X: Any) -> Array:
        """Positive for an inlier."""
        return self._values(X)

    def score_samples(self, X: Any) -> Array:
        return np.asarray(self._values(X) + self.offset_)

    def predict(self, X: Any) -> Array:
        """1 for an inlier, and -1 for an outlier."""
        return np.where(self._values(X) > 0, 1, -1)

    def _formulation(self) -> dict[str, object]:
        return {"type": "one_class", "nu": self.nu}
