"""Fitting by SMO, and decisions from the fitted attributes, which are the whole model."""

import warnings
from collections.abc import Callable, Iterator
from numbers import Integral, Real
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import is_outlier_detector
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array, column_or_1d, gen_batches
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from lexatlas import _core
from lexatlas._estimator import Array, parameters, told
from lexatlas._inputs import settings, vectors
from lexatlas._svm import Kernel, kernel_name
from lexatlas.svm import _machine
from lexatlas.svm._machine import NOT_NEGATIVE, POSITIVE, Machine, Rules, compressed, dense
from lexatlas.svm._pairs import pair_coefficients
from lexatlas.svm._rows import around, far_centre, numbered, variance

COST = Interval(Real, 0, None, closed="right")
NU = Interval(Real, 0, 1, closed="right")
DECISIONS_AT_A_TIME = 1 << 24
# Past this, sparse hyperplanes would be far larger than the support vectors.
MOST_SPARSE_HYPERPLANES = 500


@parameters
class KernelMachine(Machine):
    kernel: Kernel | Literal["precomputed"] | Callable[[Any, Any], Any] = "rbf"
    degree: int = 3
    gamma: float | Literal["scale", "auto"] = "scale"
    coef0: float = 0.0
    tol: float = 1e-3
    shrinking: bool = True
    cache_size: float = 200
    max_iter: int = -1

    _parameter_constraints: ClassVar[Rules] = Machine._parameter_constraints | {
        "kernel": [StrOptions({"rbf", "linear", "poly", "sigmoid", "precomputed"}), callable],
        "degree": [Interval(Integral, 0, None, closed="left")],
        "gamma": [NOT_NEGATIVE, StrOptions({"scale", "auto"})],
        "coef0": [Interval(Real, None, None, closed="neither")],
        "shrinking": ["boolean"],
        "cache_size": [POSITIVE],
        "max_iter": [Interval(Integral, -1, None, closed="left")],
    }

    @property
    def coef_(self) -> Any:
        """For a linear kernel: each decision function's weights on the features."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        check_is_fitted(self)
        weights = self._pair_coefficients() @ self.support_vectors_
        if sparse.issparse(weights):
            weights = compressed(weights.tocsr().sorted_indices())
        # It is worked out anew each time, so an edit would be lost.
        (weights.data if sparse.issparse(weights) else weights).setflags(write=False)
        return weights

    def _formulation(self) -> dict[str, object]:
        """The members of the library's `KernelSvmSettings` that differ between the machines."""
        raise NotImplementedError

    def _takes_kernel_values(self) -> bool:
        return callable(self.kernel) or self.kernel == "precomputed"

    def _training_data(
        self, X: Any, y: Any, sample_weight: ArrayLike | None
    ) -> tuple[Any, Array, Array]:
        """The rows, which for a callable kernel are its values; the targets; and the weights."""
        self._validate_params()
        if self.kernel == "precomputed" and sparse.issparse(X):
            raise TypeError("Sparse precomputed kernels are not supported; pass a dense array")
        if callable(self.kernel):
            self._samples = X
            rows = check_array(dense(self.kernel(X, X)), dtype=float, input_name="kernel")
            self.shape_fit_ = getattr(X, "shape", rows.shape[:1])
        else:
            checked = self._validated(X, y, dtype=float)
            rows, y = (checked, None) if y is None else checked
            self.shape_fit_ = rows.shape
        unsupervised = is_outlier_detector(self)
        targets = np.zeros(rows.shape[0]) if unsupervised else column_or_1d(y, warn=True)
        if self._takes_kernel_values() and rows.shape != (len(targets),) * 2:
            raise ValueError(
                f"the kernel's values must be a square matrix for {len(targets)} samples, "
                f"not one of the shape {rows.shape}"
            )
        return rows, targets, _machine.row_weights(sample_weight, len(targets))

    def _solve(self, rows: Any, outcomes: _core.Outcomes, weights: Array) -> _core.KernelSvm:
        self._gamma = self._chosen_gamma(rows)
        given = self._takes_kernel_values()
        # A shift changes no distance, nor a hyperplane whose coefficients add up to 0.
        shifts = self.kernel == "rbf" or (self.kernel == "linear" and not is_outlier_detector(self))
        self._centre = far_centre(rows) if shifts else None
        documents = _machine.weighed(
            numbered(rows) if given else around(self._centre, rows), weights
        )
        run = self._run(_machine.drawn_seed(getattr(self, "random_state", None)))
        svm, messages = _core.KernelSvm.fit(documents, outcomes, self._settings(), run)
        told((svm, [message for message in messages if "limit on iterations" not in message]))

        self.support_ = svm.support.astype(np.int32)
        self.support_vectors_ = np.empty((0, 0)) if given else rows[self.support_]
        self.n_support_ = np.diff(svm.class_starts).astype(np.int32)
        self.dual_coef_ = svm.coefficients.reshape(-1, len(self.n_support_) - 1).T.copy()
        self.intercept_ = svm.biases.copy()
        if self.kernel == "linear" and self._centre is not None:
            self.intercept_ -= self.coef_ @ self._centre
        if sparse.issparse(rows):
            self.support_vectors_ = compressed(self.support_vectors_)
            self.dual_coef_ = compressed(self.dual_coef_)
        self.fit_status_ = int(not svm.converged)
        self._say(f"{svm.iterations.sum()} iterations, {len(self.support_)} support vectors")
        if not svm.converged:
            warnings.warn(
                f"Solver terminated early (max_iter={self.max_iter}).  Consider pre-processing "
                "your data with StandardScaler or MinMaxScaler.",
                ConvergenceWarning,
                stacklevel=3,
            )
        return svm

    def _chosen_gamma(self, rows: Any) -> float:
        if self._takes_kernel_values():
            return 0.0
        if self.gamma == "auto":
            return float(1 / rows.shape[1])
        if self.gamma != "scale":
            return float(self.gamma)
        spread = variance(rows)
        return float(1 / (rows.shape[1] * spread)) if spread > 0 else 1.0

    def _settings(self) -> _core.KernelSvmSettings:
        return settings(
            _core.KernelSvmSettings,
            kernel="precomputed" if callable(self.kernel) else kernel_name(self.kernel),
            degree=self.degree,
            gamma=self._gamma,
            coef0=self.coef0,
            tolerance=self.tol,
            max_iterations=0 if self.max_iter < 0 else max(self.max_iter, 1),
            processes=_machine.processes_abreast(),
            least_cache=int(self.cache_size * 2**20),
            **self._formulation(),
        )

    def _pair_coefficients(self) -> Any:
        return pair_coefficients(dense(self.dual_coef_), self.n_support_)

    def _rows_to_decide(self, X: Any) -> Any:
        check_is_fitted(self)
        if callable(self.kernel):
            values = check_array(dense(self.kernel(X, self._samples)), input_name="kernel")
            if values.shape[1] != self.shape_fit_[0]:
                raise ValueError(
                    f"the kernel gave {values.shape[1]} columns, "
                    f"for {self.shape_fit_[0]} samples at training time"
                )
            return values
        if sparse.issparse(X) and not sparse.issparse(self.support_vectors_):
            name = type(self).__name__
            raise ValueError(f"cannot use sparse input in {name!r} trained on dense data")
        return self._validated(X, dtype=[float, np.float32], reset=False)

    def _decide(self, X: Any) -> Iterator[Array]:
        """Samples x decision functions, in batches, since many classes have very many pairs."""
        rows = self._rows_to_decide(X)
        expand = self._expansion()
        batch = max(DECISIONS_AT_A_TIME // len(self.intercept_), 1)
        whole = rows.shape[0] <= batch
        for some in gen_batches(rows.shape[0], batch):
            yield expand(rows if whole else rows[some]) + self.intercept_

    def _expansion(self) -> Callable[[Any], Array]:
        """The decisions without their intercepts."""
        pairs = len(self.intercept_)
        if self._takes_kernel_values() or len(self.support_) == 0:
            coefficients = self._pair_coefficients().T
            return lambda rows: dense(rows[:, self.support_] @ coefficients)
        if self.kernel == "linear" and (
            pairs <= MOST_SPARSE_HYPERPLANES or not sparse.issparse(self.support_vectors_)
        ):
            hyperplanes = self.coef_.T
            return lambda rows: dense(rows @ hyperplanes)

        sizes = np.zeros(self.dual_coef_.shape[0] + 2, dtype=np.uint32)
        sizes[1 : 1 + len(self.n_support_)] = self.n_support_
        svm = settings(
            _core.KernelSvm,
            class_starts=sizes.cumsum(dtype=np.uint32),
            coefficients=dense(self.dual_coef_).T.flatten(),
            biases=np.zeros(pairs),
        )
        support, chosen = vectors(around(self._centre, self.support_vectors_)), self._settings()

        def on_device(rows: Any) -> Array:
            documents = vectors(around(self._centre, rows))
            return told(svm.decisions(support, documents, chosen, self._run())).reshape(-1, pairs)

        return on_device

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags
