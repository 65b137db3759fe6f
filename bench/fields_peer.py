"""scikit-learn's ColumnTransformer and LinearSVC, as a peer: fields_peer.py TRAIN.csv TEST.csv"""

import sys

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC


def main(train_path: str, test_path: str) -> None:
    train, test = (pd.read_csv(path).fillna({"text": ""}) for path in (train_path, test_path))
    columns = make_column_transformer(
        (TfidfVectorizer(sublinear_tf=True), "text"),
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), ["amount"]),
        (OneHotEncoder(handle_unknown="ignore"), ["region"]),
    )
    model = make_pipeline(columns, LinearSVC()).fit(train, train.label)
    print(f"accuracy {model.score(test, test.label)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
