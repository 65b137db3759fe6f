"""scikit-learn's usual pipelines, as a peer: scikit_learn.py cluster|tfidf FILE.jsonl..."""

import json
import sys
import time

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize


def main(task: str, paths: list[str]) -> None:
    records = []
    for path in paths:
        with open(path, "rb") as lines:
            records += [json.loads(line) for line in lines]
    texts = [record["text"] for record in records]
    if task == "tfidf":
        start = time.perf_counter()
        vectors = TfidfVectorizer(sublinear_tf=True, min_df=5).fit_transform(texts)
        print(f"seconds {time.perf_counter() - start} terms {vectors.shape[1]}")
        return
    labels = [record["label"] for record in records]
    tfidf = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=3, max_df=0.5)
    topics = normalize(TruncatedSVD(100, random_state=0).fit_transform(tfidf.fit_transform(texts)))
    clusters = KMeans(len(set(labels)), random_state=0).fit_predict(topics)
    print(f"NMI {normalized_mutual_info_score(labels, clusters)}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
