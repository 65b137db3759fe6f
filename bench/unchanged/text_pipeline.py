"""A scikit-learn program that knows nothing of lexatlas: text_pipeline.py TRAIN TEST"""

import json
import sys

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def read(path: str) -> tuple[list[str], list[str]]:
    with open(path, "rb") as lines:
        records = [json.loads(line) for line in lines]
    return [record["text"] for record in records], [record["label"] for record in records]


model = make_pipeline(TfidfVectorizer(), LinearSVC()).fit(*read(sys.argv[1]))
print("scores", model.score(*read(sys.argv[2])))
