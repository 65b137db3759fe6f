"""Files, read into Python or given to an estimator."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file, load_iris

from lexatlas import DocumentMap, Files, TextClassifier, read, read_vectors


def test_read_takes_the_commands_options(tmp_path):
    path = tmp_path / "rows.txt"
    path.write_bytes("k|Body|tags|desk\n7|reçu|a+b|x\n8|two|a|y\n9|three||z\n".encode("latin-1"))
    found = read(
        path,
        format="csv",
        delimiter="|",
        encoding="latin-1",
        id_field="k",
        text_field="Body",
        label_field="tags",
        label_separator="+",
        keep_fields="desk",
        where={"desk": ["x", "z"]},
    )
    assert found.to_dict("list") == {
        "id": ["7", "9"],
        "text": ["reçu", "three"],
        "label": [["a", "b"], []],
        "desk": ["x", "z"],
    }
    with pytest.raises(ValueError, match='delimiter: "ab" is not one'):
        read(path, delimiter="ab")
    with pytest.raises(FileNotFoundError):
        read(tmp_path / "none.csv")


def test_read_a_folder(tmp_path):
    for label, text in (("ham", "lunch at noon"), ("spam", "<p>win <b>now</b></p>")):
        (tmp_path / label).mkdir()
        (tmp_path / label / ("1.html" if label == "spam" else "1.txt")).write_text(text)
    found = read(tmp_path)
    assert found.label.tolist() == ["ham", "spam"]
    assert found.text.str.strip().tolist() == ["lunch at noon", "win now"]
    with pytest.raises(ValueError, match=r"use read$"):
        read_vectors(tmp_path)


def test_read_vectors(tmp_path):
    X, y = load_iris(return_X_y=True)
    X = X.astype(np.float32)
    dump_svmlight_file(X, y / 2, str(tmp_path / "iris.svm"), zero_based=False)
    rows, values = read_vectors(tmp_path / "iris.svm", n_features=6)
    np.testing.assert_array_equal(rows.toarray(), np.pad(X, [(0, 0), (0, 2)]))
    np.testing.assert_array_equal(values, y / 2)
    np.save(tmp_path / "iris.npy", X)
    rows, values = read_vectors(tmp_path / "iris.npy")
    np.testing.assert_array_equal(rows.toarray(), X)
    assert values is None
    with pytest.raises(ValueError, match="use read_vectors"):
        read(tmp_path / "iris.svm")


def test_estimators_make_of_files_what_the_command_does(tickets, shell, tmp_path):
    texts, labels = tickets
    table = pd.DataFrame({"id": [f"t{i}" for i in range(120)], "text": texts, "label": labels})
    table.assign(desk=list("xy") * 60).to_csv(tmp_path / "in.csv", index=False)
    shell("lexatlas cluster in.csv -o wanted --clusters 3 --keep-fields desk")
    files = Files(tmp_path / "in.csv", keep_fields="desk")
    topics = DocumentMap(n_clusters=3).fit(files)
    topics.write(tmp_path / "found")
    shell("for name in documents topics fields; do cmp {found,wanted}/$name.csv; done")
    assert topics.documents_.id.tolist() == table.id.tolist()
    assert TextClassifier().fit(files).predict(files).tolist() == labels
    few = TextClassifier().fit(texts[:9], labels[:9], unlabelled=files)
    assert "of 120 unlabelled" in few.summary_
    with pytest.raises(ValueError, match="their own labels"):
        TextClassifier().fit(files, labels)
