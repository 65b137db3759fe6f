"""Maps and classifies documents, with estimators that follow scikit-learn's conventions."""

from lexatlas._core import Error, __version__
from lexatlas._map import DocumentMap
from lexatlas._similarity import duplicates, neighbours, similar
from lexatlas._svm import LSSVC, LSSVR, SVC, SVR, LinearSVC
from lexatlas._text import TextClassifier, TfidfVectorizer

__all__ = [
    "LSSVC",
    "LSSVR",
    "SVC",
    "SVR",
    "DocumentMap",
    "Error",
    "LinearSVC",
    "TextClassifier",
    "TfidfVectorizer",
    "__version__",
    "duplicates",
    "neighbours",
    "similar",
]
