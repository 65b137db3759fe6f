"""Vectors, their labels and zip archives, as other programs save them."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
from sklearn.datasets import dump_svmlight_file

LABELS = [0, 1, 2] * 10
POINTS = np.random.default_rng(1).random((30, 4)) + 3 * np.eye(4)[LABELS]
TRAIN = "lexatlas train --solver linear -C 1 -o model"


def answers(lines, member):
    return [json.loads(line)[member] for line in lines.splitlines()]


def test_labels_as_numpy_and_pandas_save_them(shell, tmp_path):
    ids = 2**62 + np.arange(30)
    np.savez(tmp_path / "x.npz", x=POINTS, ids=ids)
    np.savetxt(tmp_path / "plain.txt", LABELS)
    pd.Series(LABELS).to_csv(tmp_path / "indexed.csv")
    pd.Series(LABELS, name="y").to_csv(tmp_path / "named.csv", index=False)
    for name in ("plain.txt", "indexed.csv", "named.csv"):
        lines = shell(f"{TRAIN} x.npz --labels {name} >&2; lexatlas predict model x.npz")
        assert answers(lines, "label") == list(map(str, LABELS))
    assert answers(lines, "id") == list(map(str, ids))


def test_zero_based_indices_are_never_mixed_with_a_matrix(shell, tmp_path):
    np.savez(tmp_path / "x.npz", x=POINTS, y=LABELS)
    dump_svmlight_file(POINTS, LABELS, str(tmp_path / "x.svm"))
    for first, second in [("x.npz", "x.svm"), ("x.svm", "x.npz")]:
        shell(f"{TRAIN} {first}")
        assert "zero-based" in shell(f"lexatlas predict model {second} 2>&1", 1)


def test_a_zip_from_windows_or_from_a_stream(shell, tmp_path):
    class Stream(io.BytesIO):
        def seek(self, *_):
            raise OSError

    word = Stream()
    with zipfile.ZipFile(word, "w") as package:
        package.writestr("word/document.xml", '<w:p xmlns:w="w"><w:t>one</w:t></w:p>')
    outer = Stream()
    with zipfile.ZipFile(outer, "w") as archive:
        for name in ("QQQ/1.docx", "ZZZ/2.docx"):
            archive.writestr(name, word.getvalue())
    named = outer.getvalue().replace(b"QQQ", "дом".encode("cp866"))
    (tmp_path / "a.zip").write_bytes(named.replace(b"ZZZ", "кот".encode("cp866")))
    lines = shell("lexatlas tokenize a.zip --encoding cp866")
    assert answers(lines, "id") == ["дом/1.docx", "кот/2.docx"]
    assert answers(lines, "tokens") == [["one"], ["one"]]
    assert "code page 437" in shell("lexatlas tokenize a.zip 2>&1")
