"""scikit-learn's text vectorizers, with its parameters and results, on all cores."""

from lexatlas.text._count import CountVectorizer
from lexatlas.text._tfidf import TfidfVectorizer

__all__ = ["CountVectorizer", "TfidfVectorizer"]
