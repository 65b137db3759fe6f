"""The estimators of `sklearn.svm`, on our solvers. docs/scikit-learn.md has the differences."""

from sklearn.svm import l1_min_c

from lexatlas.svm._classifiers import SVC, NuSVC
from lexatlas.svm._linear import LinearSVC, LinearSVR
from lexatlas.svm._regressors import SVR, NuSVR, OneClassSVM

__all__ = ["SVC", "SVR", "LinearSVC", "LinearSVR", "NuSVC", "NuSVR", "OneClassSVM", "l1_min_c"]
