"""A map's table of fields, and the arrays of a map of vectors."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, make_blobs

from lexatlas import DocumentMap


def test_fields_are_counted_and_what_stands_out_is_marked(tickets, shell, tmp_path):
    texts, labels = (5 * column for column in tickets)
    table = pd.DataFrame({"text": texts, "serial": range(600), "day": "2024-03-01"})
    table["desk"] = ["=" + label if d % 4 else "any" for d, label in enumerate(labels)]
    # Sixty common values, and a rare one that only one topic has.
    table["town"] = ["rare" if d < 21 and d % 3 == 0 else f"t{d // 10}" for d in range(600)]
    table.to_csv(tmp_path / "in.csv", index=False)
    cluster = "lexatlas cluster in.csv -o map --clusters 3 --time-field day"
    shell(f"{cluster} --keep-fields desk,town,serial")
    fields = dict(list(pd.read_csv(tmp_path / "map/fields.csv").groupby("field")))
    assert set(fields) == {"desk", "town", "serial"}

    documents = pd.read_csv(tmp_path / "map/documents.csv")
    counts = pd.crosstab(documents.cluster, documents.desk)
    assert sorted(counts) == ["'=billing", "'=login", "'=shipping", "any"]
    assert len(fields["desk"]) == 12
    for row in fields["desk"].itertuples():
        size, total = counts.loc[row.cluster].sum(), counts[row.value].sum()
        count, expected = counts.loc[row.cluster, row.value], size * total / 600
        residual = (count - expected) / (expected * (1 - size / 600) * (1 - total / 600)) ** 0.5
        assert row[5:10] == pytest.approx(
            (count, count / size, count / total, expected, residual), rel=1e-4
        )
        assert (row.stands_out == "yes") == (count == 150)

    assert fields["town"].query("stands_out == 'yes'").value.tolist() == ["rare"]
    assert (len(fields["town"]), fields["town"]["count"].sum()) == (3 * 51 + 1, 600)
    assert fields["serial"].value.tolist() == 3 * ["(other values)"]
    shell(f"{cluster}; test ! -e map/fields.csv")
    shell(f"echo mine > map/fields.csv; {cluster}; grep mine map/fields.csv")


@pytest.mark.parametrize("scale", ["none", "range", "standard"])
def test_the_codebook_is_in_the_datas_own_units(scale, shell, tmp_path):
    blobs, _ = make_blobs(600, centers=[[0, 0], [9, 0], [0, 9]], cluster_std=0.3, random_state=1)
    spreads = np.array([1, 1, 3, 1])
    rows = np.column_stack([blobs[:, 0] + 1000, np.full(600, 7), 3 * blobs[:, 1], np.zeros(600)])
    np.save(tmp_path / "in.npy", rows)
    options = f"--clusters 3 --map 7x5 --grid rect --distance euclidean --scale {scale}"
    shell(f"lexatlas cluster in.npy -o map {options}")
    codebook, umatrix = (np.load(tmp_path / f"map/{name}.npy") for name in ("codebook", "umatrix"))
    assert codebook.shape == (5, 7, 4)
    at = pd.read_csv(tmp_path / "map/documents.csv")
    assert np.all(np.abs(codebook[at.y, at.x] - rows).mean(axis=0) < 0.5 * spreads)
    assert np.allclose(codebook[:, :, [1, 3]], [7, 0], atol=1e-3)
    for y, x in np.ndindex(5, 7):
        around = codebook[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2]
        distances = np.linalg.norm(around - codebook[y, x], axis=2)
        assert umatrix[y, x] == pytest.approx(distances.sum() / (distances.size - 1), rel=1e-4)

    fitted = DocumentMap(n_clusters=3, shape=(7, 5), grid="rect", distance="euclidean", scale=scale)
    for som in (fitted.fit(rows), DocumentMap.load(tmp_path / "map")):
        assert np.array_equal(som.codebook_, codebook)
        assert np.array_equal(som.umatrix_, umatrix)


def test_a_wide_codebook_stays_sparse_and_only_our_arrays_are_removed(tickets, shell, tmp_path):
    rows = sparse.lil_matrix((90, 2_000_000))
    for d in range(90):
        rows[d, [999_999 * (d % 3), 5]] = [4, d / 90]
    dump_svmlight_file(rows.tocsr(), np.zeros(90), str(tmp_path / "in.svm"))
    shell("lexatlas cluster in.svm -o map --clusters 3 --map 4x4")
    codebook = sparse.load_npz(tmp_path / "map/codebook.npz")
    assert codebook.shape == (16, 1_999_999)
    for d, document in enumerate(json.loads((tmp_path / "map/map.json").read_text())["documents"]):
        unit, row = codebook[[document["unit"]]], rows[d, :1_999_999].tocsr()
        cosine = unit.multiply(row).sum() / np.linalg.norm(row.data)
        assert cosine == pytest.approx(document["fit"], abs=1e-3)

    (tmp_path / "in.txt").write_text("\n".join(tickets[0]))
    shell("echo mine > map/codebook.npy; lexatlas cluster in.txt -o map --format lines")
    assert [path.name for path in tmp_path.glob("map/*.np?")] == ["codebook.npy"]
    assert not hasattr(DocumentMap.load(tmp_path / "map"), "codebook_")


def test_train_takes_labels_from_a_map_of_wider_vectors(shell, tmp_path):
    lines = [f"0 {1 + d % 2}:1 3:{d / 500}" for d in range(60)]
    (tmp_path / "narrow.svm").write_text("\n".join(lines))
    (tmp_path / "in.svm").write_text("\n".join([*lines, "0 1:1 4:0.1"]))
    shell("lexatlas cluster in.svm -o map --clusters 2")
    assert shell("lexatlas train narrow.svm --labels-from map -o model").count('" (30)') == 2
