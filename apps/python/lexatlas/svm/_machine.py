"""What the kernel and the linear machines share: parameters, weights and calls to the library."""

import logging
import multiprocessing
from numbers import Integral, Real
from typing import Any, ClassVar

import joblib
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from lexatlas import _core
from lexatlas._columns import matrix, on_host, targets
from lexatlas._estimator import Array, Runs, Seed, cores_of_worker, parameters
from lexatlas._inputs import Matrix, settings, vectors

Rules = dict[str, list[object]]
POSITIVE = Interval(Real, 0, None, closed="neither")
NOT_NEGATIVE = Interval(Real, 0, None, closed="left")
CLASS_WEIGHT: list[object] = [None, dict, StrOptions({"balanced"})]


@parameters
class Machine(BaseEstimator):
    verbose: bool | int = False
    device: str = "auto"
    n_jobs: int | None = None

    _parameter_constraints: ClassVar[Rules] = {
        "tol": [POSITIVE],
        "verbose": ["verbose"],
        "device": [str],
        "n_jobs": [None, Integral],
    }

    def _validated(self, X: Any, y: Any = "no_validation", **how: Any) -> Any:
        return validate_data(self, matrix(X), targets(y), accept_sparse="csr", **how)

    def _run(self, seed: int | None = None) -> _core.RunSettings:
        threads = self.n_jobs or cores_of_worker()
        return Runs(device=self.device, n_jobs=threads, random_state=seed)._run()

    def _say(self, message: str) -> None:
        (print if self.verbose else logging.getLogger("lexatlas").info)(message)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def processes_abreast() -> int:
    """How many may be fitting at the same time."""
    if not multiprocessing.parent_process():
        return 1
    return max(int(joblib.cpu_count()) // (cores_of_worker() or 1), 1)


def drawn_seed(random_state: Seed) -> int:
    """One draw for each fit, as scikit-learn makes, so that a script's later draws are the same."""
    return int(check_random_state(random_state).randint(2**31 - 1))


def row_weights(sample_weight: ArrayLike | None, count: int) -> Array:
    """A negative weight leaves its sample out, as 0 does."""
    if sample_weight is None or isinstance(sample_weight, Real):
        sample_weight = np.full(count, 1.0 if sample_weight is None else sample_weight)
    weights = check_array(
        targets(sample_weight), ensure_2d=False, dtype=float, input_name="sample_weight"
    )
    if weights.shape != (count,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, for {count} samples")
    if not (weights > 0).any():
        raise ValueError(
            "Invalid input - all samples have zero or negative weights. "
            "At least one weight must be above zero."
        )
    return np.asarray(weights.clip(0))


def numbered_classes(y: Array) -> tuple[Array, Array]:
    """The classes in order, and each sample's place among them."""
    check_classification_targets(y)
    classes, numbers = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError("the samples are all of one class; a classifier needs two or more")
    return classes, numbers


def class_outcomes(classes: Array, numbers: Array) -> _core.Outcomes:
    return settings(_core.Outcomes, class_count=len(classes), classes=numbers.astype(np.uint32))


def value_outcomes(y: Array) -> _core.Outcomes:
    return settings(_core.Outcomes, values=np.ascontiguousarray(y, dtype=float))


def weighed(rows: Matrix, weights: Array) -> _core.Documents:
    documents = vectors(rows)
    documents.weights = weights.tolist()
    return documents


def compressed(rows: Any) -> Any:
    """Sparse rows, of the type that scikit-learn is set to give."""
    as_array = get_config().get("sparse_interface") == "sparray"
    return (sparse.csr_array if as_array else sparse.csr_matrix)(rows)


def dense(rows: Any) -> Array:
    return np.asarray(rows.toarray() if sparse.issparse(rows) else on_host(rows))
