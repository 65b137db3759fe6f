"""The tables that `predict`, `place` and `cluster` write."""

import datetime as dt
import re

import openpyxl
import pandas as pd
import pytest

READERS = {
    "xlsx": lambda path: pd.read_excel(path, dtype=object),
    "parquet": pd.read_parquet,
    "arrow": pd.read_feather,
}
NOTES = ["=1+1", "@x", "007", "1e5", "_x0041_", "<r><t>x</t></r>!", "a\nb", "'=q"]


@pytest.fixture
def table(shell, tickets, tmp_path):
    texts, labels = tickets
    frame = pd.DataFrame({"id": [f"t{i}" for i in range(120)], "text": texts, "label": labels})
    frame = frame.assign(note=NOTES * 15, minutes=range(120), day=["2024-03-05", "2024-03-09"] * 60)
    frame.to_csv(tmp_path / "in.csv", index=False)
    shell("lexatlas train in.csv -o model --solver linear -C 1; lexatlas cluster in.csv -o map")
    return frame


@pytest.mark.parametrize("kind", READERS)
def test_answers_stand_beside_the_inputs_columns(shell, table, tmp_path, kind):
    shell(f"lexatlas predict model in.csv -o p.{kind}; lexatlas place map in.csv -o m.{kind}")
    found = READERS[kind](tmp_path / f"p.{kind}")
    assert " ".join(found) == "id label score text input_label note minutes day"
    for column in ("id", "text", "label", "minutes"):
        assert list(found[column]) == list(table[column])
    assert pd.Timestamp(found["day"][1]) == dt.datetime(2024, 3, 9)
    assert all(isinstance(score, float | int) for score in found["score"])
    mapped = pd.read_csv(tmp_path / "map/documents.csv")
    assert list(READERS[kind](tmp_path / f"m.{kind}")["cluster"]) == list(mapped["cluster"])

    shell(f"lexatlas predict model in.csv -o again.{kind} --threads 1; cmp p.{kind} again.{kind}")
    shell(f"lexatlas predict model p.{kind} --keep-fields note -o back.parquet")
    back = pd.read_parquet(tmp_path / "back.parquet")
    assert (" ".join(back), list(back["note"])) == ("id label score note", NOTES * 15)


def test_text_stays_text_in_a_workbook(shell, table, tmp_path):
    table.loc[0, "text"] = "😀 " * 20_000
    table.loc[1, "text"] = "\x01\r\n\uffff"
    table.to_csv(tmp_path / "in.csv", index=False)
    assert "cut 1 text" in shell("lexatlas predict model in.csv -o p.xlsx 2>&1")
    sheet = openpyxl.load_workbook(tmp_path / "p.xlsx").active
    assert {cell.data_type for cell in sheet["F"]} == {"s"}
    assert sheet["F2"].value == "=1+1"
    assert 32_000 < len(sheet["D2"].value.encode("utf-16-le")) // 2 <= 32_767


@pytest.mark.parametrize("kind", ["xlsx", "parquet"])
def test_a_maps_tables_are_those_of_its_csv_files(shell, table, tmp_path, kind):
    shell(f"lexatlas cluster in.csv -o map --tables {kind} --time-field day --sample 100")
    for name, column in [
        ("documents", "unit"),
        ("clusters", "label"),
        ("topics", "size"),
        ("timeline", "size"),
    ]:
        found = READERS[kind](tmp_path / f"map/{name}.{kind}")
        assert list(found[column]) == list(pd.read_csv(tmp_path / f"map/{name}.csv")[column])
    documents = READERS[kind](tmp_path / f"map/documents.{kind}")
    assert list(documents["text"]) == list(table.set_index("id")["text"][documents["id"]])
    shell(f"lexatlas cluster in.csv -o private --tables {kind} --no-text")
    assert "text" not in READERS[kind](tmp_path / f"private/documents.{kind}")


def test_the_topics_are_named_in_their_workbook(shell, table, tmp_path):
    shell("lexatlas cluster in.csv -o map --tables xlsx")
    book = openpyxl.load_workbook(tmp_path / "map/topics.xlsx")
    book.active["E2"] = "Money"
    book.save(tmp_path / "names.xlsx")
    assert '"name":"Money"' in shell("lexatlas place map in.csv --names names.xlsx")


def test_a_name_decides_the_format_or_is_refused(shell, table, tmp_path):
    shell("lexatlas predict model in.csv -o p.TSV; lexatlas predict model in.csv -o p.out")
    assert list(pd.read_csv(tmp_path / "p.TSV", sep="\t")["label"]) == list(table["label"])
    assert (tmp_path / "p.out").read_text().startswith('{"id":"t0"')
    for command in [
        "predict model in.csv -o x.html",
        "predict model in.csv -o x.ods",
        "predict model in.csv -o x.csv.gz",
        "similar in.csv --to card -o x.xlsx",
        "evaluate model in.csv -o x.parquet",
    ]:
        assert "not written as" in shell(f"lexatlas {command} 2>&1", 2)
    assert not list(tmp_path.glob("x.*"))


@pytest.mark.parametrize(
    "command",
    [
        *(f"predict model in.csv -o out/a.{kind}" for kind in ["jsonl", "csv", "tsv", *READERS]),
        *(f"place map in.csv -o out/a.{kind}" for kind in ["jsonl", "csv", "parquet"]),
        "cluster in.csv -o out --tables parquet --keep-fields note --time-field day",
    ],
)
def test_each_write_fails_in_turn_and_the_old_output_stays_whole(shell, table, tmp_path, command):
    def outputs():
        return {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    line = f"lexatlas {command} --threads 1 --device cpu --quiet"
    shell(f"strace -o trace -y -e trace=write {line}")
    writes = re.findall(r"^write\((\d+)", (tmp_path / "trace").read_text(), re.M)
    turns = [turn for turn, stream in enumerate(writes, 1) if int(stream) > 2]
    assert turns
    for path in (tmp_path / "out").iterdir():
        path.write_text("old")
    old = outputs()
    for turn in turns:
        failing = f"strace -o trace -e trace=write -e inject=write:error=ENOSPC:when={turn}"
        error = shell(f"{failing} {line} 2>&1", 1)
        assert re.search(r"out/\w+\.\w+: cannot write", error), turn
        assert outputs() == old, turn
