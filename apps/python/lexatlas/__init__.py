"""Maps and classifies documents, with estimators that follow scikit-learn's conventions."""

from lexatlas._core import Error, __version__
from lexatlas._inputs import WithVectors
from lexatlas._map import DocumentMap
from lexatlas._meaning import Encoder
from lexatlas._similarity import duplicates, neighbours, similar
from lexatlas._suggestion import suggest
from lexatlas._svm import LSSVC, LSSVR, SVC, SVR, LinearSVC
from lexatlas._text import TextClassifier, TfidfVectorizer

__all__ = [
    "LSSVC",
    "LSSVR",
    "SVC",
    "SVR",
    "DocumentMap",
    "Encoder",
    "Error",
    "LinearSVC",
    "TextClassifier",
    "TfidfVectorizer",
    "WithVectors",
    "__version__",
    "duplicates",
    "neighbours",
    "similar",
    "suggest",
]
