"""The support vector machine that is a linear programme. docs/solvers.md describes it."""

from lexatlas._estimator import Array, parameters
from lexatlas._inputs import Matrix
from lexatlas._predictor import ClassWeight
from lexatlas._svm import Hyperplanes, Kernel, KernelMachine


@parameters
class LPSVC(Hyperplanes, KernelMachine):
    """The 1-norm SVM, each class against the rest. It keeps few features, or few kernel columns."""

    kernel: Kernel = "linear"
    probability: bool = False
    class_weight: ClassWeight = None

    def _margins(self, rows: Matrix) -> Array:
        if self.description_.get("kernel", "linear") != "linear":
            raise AttributeError("coef_ and intercept_ need the linear kernel")
        return super()._margins(rows)

    def _settings(self) -> dict[str, object]:
        return super()._settings() | {"solver": "lp", "probability": self.probability}
