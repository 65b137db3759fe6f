"""Support vector machines on numeric vectors. docs/python.md describes their parameters."""

from typing import Literal, TypeAlias

from scipy import sparse

from lexatlas._estimator import Array, parameters, told
from lexatlas._inputs import Matrix, vectors
from lexatlas._predictor import Classifier, ClassWeight, Predictor, Regressor

Kernel: TypeAlias = Literal["rbf", "linear", "poly", "sigmoid"]
Method: TypeAlias = Literal["cholesky", "cg", "jacobi"] | None


def kernel_name(kernel: str) -> str:
    """As the library spells it."""
    return "polynomial" if kernel == "poly" else kernel


@parameters
class KernelMachine(Predictor):
    C: float = 1.0
    kernel: Kernel = "rbf"
    gamma: float | Literal["scale", "auto"] = "scale"
    degree: int = 3
    coef0: float = 0.0
    tol: float | None = None

    def _settings(self) -> dict[str, object]:
        named: dict[object, float | None] = {"scale": None, "auto": 1 / self.n_features_in_}
        return {
            "cost": self.C,
            "kernel": kernel_name(self.kernel),
            "gamma": named.get(self.gamma, self.gamma),
            "degree": self.degree,
            "coef0": self.coef0,
            "tolerance": self.tol,
        }


@parameters
class SVC(Classifier, KernelMachine):
    """C-support vector classification by SMO, one class against one, as in LIBSVM."""

    probability: bool = False
    class_weight: ClassWeight = None

    def _settings(self) -> dict[str, object]:
        return super()._settings() | {"solver": "smo", "probability": self.probability}


@parameters
class SVR(Regressor, KernelMachine):
    """Epsilon-support vector regression by SMO, as in LIBSVM."""

    epsilon: float = 0.1

    def _settings(self) -> dict[str, object]:
        return super()._settings() | {"solver": "smo", "epsilon": self.epsilon}


@parameters
class LSSVC(Classifier, KernelMachine):
    """Least-squares SVM classification, each class against the rest."""

    method: Method = None
    probability: bool = False
    class_weight: ClassWeight = None

    def _settings(self) -> dict[str, object]:
        own = {"solver": "lssvm", "method": self.method, "probability": self.probability}
        return super()._settings() | own


@parameters
class LSSVR(Regressor, KernelMachine):
    """Least-squares SVM regression: kernel ridge regression with a bias."""

    method: Method = None

    def _settings(self) -> dict[str, object]:
        return super()._settings() | {"solver": "lssvm", "method": self.method}


class Hyperplanes(Classifier):
    """A classifier whose margins are linear in the features."""

    @property
    def intercept_(self) -> Array:
        return self._margins(sparse.csr_array((1, self.n_features_in_)))[:, 0]

    @property
    def coef_(self) -> Array:
        """Classes x features, or one row for two classes."""
        units = sparse.eye_array(self.n_features_in_, format="csr")
        return self._margins(units) - self.intercept_[:, None]

    def _margins(self, rows: Matrix) -> Array:
        if self._fitted.is_calibrated():
            raise AttributeError("coef_ and intercept_ need probability=False")
        margins = self._by_class(told(self._fitted.predict(vectors(rows), self._run()))).T
        return margins[1:] if len(margins) == 2 else margins


@parameters
class LinearSVC(Hyperplanes):
    """A linear SVM, each class against the rest, as in LIBLINEAR."""

    C: float = 1.0
    loss: Literal["squared_hinge", "hinge"] = "squared_hinge"
    tol: float | None = None
    probability: bool = False
    class_weight: ClassWeight = None

    def _settings(self) -> dict[str, object]:
        return {
            "solver": "linear",
            "cost": self.C,
            "loss": str(self.loss).replace("_", "-"),
            "tolerance": self.tol,
            "probability": self.probability,
        }
