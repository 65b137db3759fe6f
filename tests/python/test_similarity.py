"""Similar documents and duplicates, beside scikit-learn's neighbours."""

import json
import random
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

import lexatlas


def made_up(count: int) -> list[str]:
    draw = random.Random(1)
    return [
        " ".join(f"w{int(3000 ** draw.random())}" for _ in range(draw.randint(5, 80)))
        for _ in range(count)
    ]


@pytest.mark.parametrize("options", ["", "--ngrams 1-2 --min-df 2 --no-sublinear"])
def test_the_command_gives_scikit_learns_top_ten(
    options: str, shell: Callable[[str], str], tmp_path: Path
) -> None:
    texts = made_up(2000)
    (tmp_path / "in.txt").write_text("\n".join(texts) + "\n")
    shell(f"lexatlas vectorize in.txt --format lines -o in.npz {options}")
    rows = sparse.load_npz(tmp_path / "in.npz")
    ids = (tmp_path / "in.npz.ids").read_text().split()
    distances, nearest = NearestNeighbors(metric="cosine").fit(rows).kneighbors(rows[:5], 10)
    for query in range(5):
        printed = shell(
            f"lexatlas similar in.txt --format lines --to '{texts[query]} unknown' {options}"
        )
        found = [json.loads(line) for line in printed.splitlines()]
        assert [row["id"] for row in found] == [ids[d] for d in nearest[query]]
        assert [row["score"] for row in found] == pytest.approx(1 - distances[query], abs=2e-6)


def test_texts_are_searched_by_the_vectorizers_vectors() -> None:
    texts, queries = made_up(500), ["w1 w7 w7 w90", "w2 w33"]
    vectorizer = lexatlas.TfidfVectorizer(min_df=2)
    search = NearestNeighbors(metric="cosine").fit(vectorizer.fit_transform(texts))
    distances, nearest = search.kneighbors(vectorizer.transform(queries), 4)
    found = lexatlas.similar(texts, queries, top=4, min_df=2)
    np.testing.assert_allclose(found, np.dstack([nearest, 1 - distances]), atol=1e-6)
    assert lexatlas.similar(texts, queries[1], top=4, min_df=2) == found[1]
    with pytest.warns(UserWarning, match="no word of the query"):
        assert lexatlas.similar(texts, "zebra") == []


@pytest.mark.parametrize("share", [0.3, 1])
def test_the_graph_of_vectors_is_scikit_learns(share: float) -> None:
    draw = np.random.default_rng(1)
    dense = draw.normal(size=(400, 60)) * (draw.random((400, 60)) < share)
    rows = dense if share == 1 else sparse.csr_array(dense)
    expected = NearestNeighbors(metric="cosine").fit(rows).kneighbors_graph(None, 15, "distance")
    expected.data = 1 - expected.data
    np.testing.assert_allclose(lexatlas.neighbours(rows).toarray(), expected.toarray(), atol=1e-6)
    assert lexatlas.similar(rows, 2 * dense[7], top=1) == [(7, pytest.approx(1))]
    with pytest.raises(lexatlas.Error, match="60 columns"):
        lexatlas.similar(rows, dense[7, :50])


def test_duplicates_are_places_in_the_input() -> None:
    texts = made_up(50)
    long = max(texts, key=len)
    assert lexatlas.duplicates([*texts, None, "", long + " thanks"]) == [[texts.index(long), 52]]
    assert lexatlas.duplicates([long, long + " thanks"], min_similarity=1) == []
    assert lexatlas.duplicates(np.array([[1, 2], [2, -1], [2, 4.1]])) == [[0, 2]]
    with pytest.raises(lexatlas.Error, match="min_similarity"):
        lexatlas.duplicates(texts, min_similarity=80)
