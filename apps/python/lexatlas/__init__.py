"""Maps and classifies documents, with estimators that follow scikit-learn's conventions."""

from lexatlas._core import Error, __version__
from lexatlas._devices import devices
from lexatlas._evaluation import Evaluation
from lexatlas._files import Files, read, read_vectors
from lexatlas._forecast import Forecast, forecast
from lexatlas._inputs import WithVectors
from lexatlas._lp import LPSVC
from lexatlas._map import DocumentMap
from lexatlas._meaning import Encoder
from lexatlas._progress import show_progress
from lexatlas._search import Search
from lexatlas._similarity import duplicates, neighbours, similar
from lexatlas._suggestion import suggest
from lexatlas._svm import LSSVC, LSSVR, SVC, SVR, LinearSVC
from lexatlas._text import TextClassifier, TfidfVectorizer
from lexatlas._text_regressor import TextRegressor

__all__ = [
    "LPSVC",
    "LSSVC",
    "LSSVR",
    "SVC",
    "SVR",
    "DocumentMap",
    "Encoder",
    "Error",
    "Evaluation",
    "Files",
    "Forecast",
    "LinearSVC",
    "Search",
    "TextClassifier",
    "TextRegressor",
    "TfidfVectorizer",
    "WithVectors",
    "__version__",
    "devices",
    "duplicates",
    "forecast",
    "neighbours",
    "read",
    "read_vectors",
    "show_progress",
    "similar",
    "suggest",
]
