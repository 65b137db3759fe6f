"""scikit-learn's mixins, whose `score` here takes whatever `fit` does, such as labels on a GPU."""

from typing import Any

from sklearn.base import ClassifierMixin, RegressorMixin

from lexatlas._columns import targets


class Classifies(ClassifierMixin):
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy."""
        return float(super().score(X, targets(y), targets(sample_weight)))


class Regresses(RegressorMixin):
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The coefficient of determination."""
        return float(super().score(X, targets(y), targets(sample_weight)))
