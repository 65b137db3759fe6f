"""Kernel classifiers, one class against one."""

import warnings
from collections.abc import Callable
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import compute_class_weight
from sklearn.utils._param_validation import Hidden, StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from lexatlas import _core
from lexatlas._estimator import Array, Seed, parameters, told
from lexatlas._inputs import settings
from lexatlas._predictor import ClassWeight
from lexatlas.svm._kernel import COST, NU, KernelMachine
from lexatlas.svm._machine import CLASS_WEIGHT, Rules, class_outcomes, numbered_classes
from lexatlas.svm._pairs import votes, votes_with_margins


def _warn_of(deprecation: str) -> None:
    advice = "in scikit-learn 1.9; CalibratedClassifierCV(ensemble=False) gives probabilities"
    warnings.warn(f"{deprecation} {advice}", FutureWarning, stacklevel=3)


@parameters
class KernelClassifier(ClassifierMixin, KernelMachine):
    probability: bool | Literal["deprecated"] = "deprecated"
    class_weight: ClassWeight = None
    decision_function_shape: Literal["ovr", "ovo"] = "ovr"
    break_ties: bool = False
    random_state: Seed = None

    _parameter_constraints: ClassVar[Rules] = KernelMachine._parameter_constraints | {
        "probability": ["boolean", Hidden(StrOptions({"deprecated"}))],
        "class_weight": CLASS_WEIGHT,
        "decision_function_shape": [StrOptions({"ovr", "ovo"})],
        "break_ties": ["boolean"],
        "random_state": ["random_state"],
    }

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, labels, weights = self._training_data(X, y, sample_weight)
        if self.probability != "deprecated":
            _warn_of("The `probability` parameter was deprecated")
        self.classes_, numbers = numbered_classes(labels)
        self.class_weight_ = compute_class_weight(
            self.class_weight, classes=self.classes_, y=labels
        )
        outcomes = class_outcomes(self.classes_, numbers)
        svm = self._solve(rows, outcomes, self._bounds(numbers, weights))
        self.n_iter_ = svm.iterations.astype(np.int32)
        self._sigmoids = svm.slopes.copy(), svm.offsets.copy()
        if len(self.classes_) == 2:
            # A lone decision speaks for the second class, and a pair's for its first.
            self.dual_coef_, self.intercept_ = -self.dual_coef_, 0 - self.intercept_
        return self

    def decision_function(self, X: Any) -> Array:
        """Of two classes, the second's margin. Of more, a column for each class or each pair."""
        if self.decision_function_shape == "ovr" and len(self._fitted_classes()) > 2:
            return self._by_class(X, votes_with_margins)
        decisions = np.concatenate(list(self._decide(X)))
        return decisions.ravel() if len(self.classes_) == 2 else decisions

    def predict(self, X: Any) -> Array:
        """The class that wins the most pairs. Ties go to the first, unless `break_ties`."""
        breaks_ties = len(self._fitted_classes()) > 2 and self.break_ties
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        scores = self._by_class(X, votes_with_margins if breaks_ties else votes)
        return np.asarray(self.classes_[scores.argmax(axis=1)])

    def _wants_probabilities(self) -> bool:
        return self.probability != "deprecated" and bool(self.probability)

    def _offers_probabilities(self) -> bool:
        if not self._wants_probabilities():
            raise AttributeError("predict_proba is not available when probability=False")
        return True

    @available_if(_offers_probabilities)
    def predict_proba(self, X: Any) -> Array:
        """By Platt's sigmoid for each pair, fitted on five folds."""
        starts = np.zeros(len(self._fitted_classes()) + 1, dtype=np.uint32)
        slopes, offsets = self._sigmoids
        if slopes.size == 0:
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False"
            )
        svm = settings(_core.KernelSvm, class_starts=starts, slopes=slopes, offsets=offsets)

        def couple(decisions: Array, classes: int) -> Array:
            return told(svm.probabilities(decisions.ravel(), self._run())).reshape(-1, classes)

        return self._by_class(X, couple)

    @available_if(_offers_probabilities)
    def predict_log_proba(self, X: Any) -> Array:
        return np.asarray(np.log(self.predict_proba(X)))

    @property
    def probA_(self) -> Array:
        _warn_of("Attribute `probA_` was deprecated")
        return self._sigmoids[0]

    @property
    def probB_(self) -> Array:
        _warn_of("Attribute `probB_` was deprecated")
        return self._sigmoids[1]

    def _bounds(self, numbers: Array, weights: Array) -> Array:
        """Each sample's factor on the bound of its coefficients."""
        raise NotImplementedError

    def _fitted_classes(self) -> Array:
        check_is_fitted(self)
        return self.classes_

    def _by_class(self, X: Any, combine: Callable[[Array, int], Array]) -> Array:
        classes = len(self.classes_)
        return np.concatenate(
            [combine(-some if classes == 2 else some, classes) for some in self._decide(X)]
        )


@parameters
class SVC(KernelClassifier):
    """C-support vector classification, with the parameters and attributes of `sklearn.svm.SVC`."""

    C: float = 1.0

    _parameter_constraints: ClassVar[Rules] = KernelClassifier._parameter_constraints | {
        "C": [COST]
    }

    def _formulation(self) -> dict[str, object]:
        return {"type": "c_svc", "cost": self.C, "probability": self._wants_probabilities()}

    def _bounds(self, numbers: Array, weights: Array) -> Array:
        if np.ptp(numbers[weights > 0]) == 0:
            raise ValueError(
                "Invalid input - all samples with positive weights belong to the same class."
            )
        if self.class_weight_.min() < 0:
            raise ValueError("class_weight must not be negative")
        return np.asarray(weights * self.class_weight_[numbers])


@parameters
class NuSVC(KernelClassifier):
    """Nu-support vector classification, with the parameters and attributes of `sklearn.svm.NuSVC`.

    As there, `class_weight` has no effect, since there is no C for it to act on.
    """

    nu: float = 0.5

    _parameter_constraints: ClassVar[Rules] = KernelClassifier._parameter_constraints | {"nu": [NU]}

    def _formulation(self) -> dict[str, object]:
        return {"type": "nu_svc", "nu": self.nu, "probability": self._wants_probabilities()}

    def _bounds(self, numbers: Array, weights: Array) -> Array:
        sizes = np.bincount(numbers, weights)
        if self.nu > (most := 2 * sizes.min() / (sizes.min() + sizes.max())):
            raise ValueError(
                f"specified nu is infeasible for classes that weigh {sizes.min():g} "
                f"and {sizes.max():g}; it can be at most {most:.4g}"
            )
        return weights
