"""The support vector machine that is a linear programme. docs/solvers.md describes it."""

from lexatlas._estimator import parameters
from lexatlas._predictor import Classifier, ClassWeight
from lexatlas._svm import Kernel, KernelMachine


@parameters
class LPSVC(Classifier, KernelMachine):
    """The 1-norm SVM, each class against the rest. It keeps few features, or few kernel columns."""

    kernel: Kernel = "linear"
    probability: bool = False
    class_weight: ClassWeight = None

    def _settings(self) -> dict[str, object]:
        return super()._settings() | {"solver": "lp", "probability": self.probability}
