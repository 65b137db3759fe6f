"""Spreadsheets, Parquet and Arrow, as the libraries that people use write them."""

import datetime as dt
import json
import shutil
import struct
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt
from conftest import ROOT

FRAME = pd.DataFrame(
    {
        "id": ["007", "b", "c"],
        "text": ['Café, "open"\nlate', "=我们 & <b>", "third"],
        "when": [dt.datetime(2024, 3, 5), dt.datetime(2024, 3, 6, 14, 15), None],
        "count": [1, 20, 300],
        "share": [0.5, None, -1.25],
    }
)
FIELDS = [
    {"text": 'Café, "open"\nlate', "when": "2024-03-05", "count": "1", "share": "0.5"},
    {"text": "=我们 & <b>", "when": "2024-03-06 14:15:00", "count": "20", "share": ""},
    {"text": "third", "when": "", "count": "300", "share": "-1.25"},
]


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    dated = xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm")
    for r, row in enumerate([frame.columns, *frame.itertuples(index=False)]):
        for c, value in enumerate(row):
            if not pd.isna(value):
                sheet.write(r, c, value, dated if isinstance(value, dt.date) else xlwt.XFStyle())
    book.save(path)


def write_stream(frame, path):
    table = pa.table(frame)
    with pa.ipc.new_stream(path, table.schema) as stream:
        stream.write_table(table, 2)


def write_inline(frame, path):
    frame.to_excel(path, index=False, engine="openpyxl")
    book = openpyxl.load_workbook(path)
    book.active["B3"].data_type = "s"
    book.save(path)


def write_shared(frame, path, **options):
    settings = {"options": {"strings_to_formulas": False, **options}}
    frame.to_excel(path, index=False, engine="xlsxwriter", engine_kwargs=settings)


WRITERS = {
    "inline.xlsx": write_inline,
    "shared.xlsx": write_shared,
    "1904.xlsx": lambda frame, path: write_shared(frame, path, date_1904=True),
    "a.xls": write_xls,
    "a.ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
    "a.parquet": lambda frame, path: frame.to_parquet(path, row_group_size=2),
    "coded.parquet": lambda frame, path: frame.astype({"text": "category"}).to_parquet(path),
    "a.feather": lambda frame, path: frame.to_feather(path),
    "stream.arrow": write_stream,
}


@pytest.fixture
def read(shell):
    """The id and the given fields of each document, through a map that any text can be put on."""
    shell("printf 'one two\\nthree four\\n' | lexatlas cluster - -o map --quiet")

    def run(arguments, fields="text", before=""):
        lines = shell(f"{before} lexatlas place map {arguments} --keep-fields {fields}")
        return {row["id"]: row["fields"] for row in map(json.loads, lines.splitlines())}

    return run


def write_ods(path, rows):
    spaces = "".join(f' xmlns:{name}="{name}"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        body = (
            f'<office:body{spaces}><table:table table:name="S">{rows}</table:table></office:body>'
        )
        book.writestr("content.xml", body)


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_table(read, shell, tmp_path, name):
    WRITERS[name](FRAME, tmp_path / name)
    shell(f"cp {name} nameless; mkdir in; cp {name} in; tar czf in.tgz in")
    for arguments, before in [
        (name, ""),
        ("nameless", ""),
        ("in", ""),
        ("in.tgz", ""),
        ("-", f"cat {name} |"),
    ]:
        rows = read(arguments, "text,when,count,share", before)
        for fields in rows.values():
            fields["when"] = fields["when"].removesuffix(" 00:00:00")
        assert rows == dict(zip(FRAME["id"], FIELDS, strict=True)), arguments


@pytest.mark.parametrize("name", WRITERS)
def test_a_truncated_file_is_refused_by_name(shell, tmp_path, name):
    WRITERS[name](FRAME, tmp_path / name)
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) // 3])
    assert f"{name}: " in shell(f"lexatlas tokenize {name} 2>&1", 1)


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods"])
def test_a_sheet_is_chosen(read, shell, tmp_path, name):
    with pd.ExcelWriter(tmp_path / name, "odf" if "ods" in name else None) as book:
        pd.DataFrame({"About": ["x"], "By": ["y"]}).to_excel(book, sheet_name="Cover", index=False)
        pd.DataFrame({"text": ["a", "b"]}).to_excel(book, sheet_name="R&D", startrow=2, startcol=1)
        pd.DataFrame({"text": ["c"]}).to_excel(book, sheet_name="1", index=False)
    assert read(name) == {"1": {"text": "a"}, "2": {"text": "b"}}
    assert read(f"{name} --sheet 3") == read(f"{name} --sheet 1") == {"1": {"text": "c"}}
    refusal = shell(f"lexatlas tokenize {name} --sheet Other 2>&1", 1)
    assert 'no sheet "Other" among "Cover", "R&D", "1"' in refusal


def test_excels_cells_are_read_as_they_are_shown(read, shell, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        hidden, sheet = book.add_worksheet(), book.add_worksheet()
        sheet.activate()
        hidden.hide()
        hidden.write_column(0, 0, ["text", "hidden"])
        sheet.write_row(0, 0, ["text", "x"])
        sheet.write_rich_string(1, 0, "un", book.add_format({"bold": True}), "paid")
        sheet.write(1, 1, 501, book.add_format({"num_format": "00000"}))
        sheet.write_formula(3, 0, '=A2&"s"', None, "result")
        sheet.write(3, 1, 0.1 + 0.2, book.add_format({"num_format": '0.0 "days"'}))
        sheet.write_row(4, 0, ["a\r_x0041_", True])
        sheet.write(5, 0, "error")
        sheet.write_formula(5, 1, "=1/0", None, "#DIV/0!")
    assert read("a.xlsx", "text,x") == {
        "1": {"text": "unpaid", "x": "00501"},
        "3": {"text": "result", "x": "0.3"},
        "4": {"text": "a\r_x0041_", "x": "TRUE"},
        "5": {"text": "error", "x": ""},
    }
    pd.DataFrame({"text": ["=A1"]}).to_excel(tmp_path / "bare.xlsx", engine="openpyxl")
    assert "1 formula with no stored result" in shell("lexatlas tokenize bare.xlsx 2>&1")


def test_open_documents_runs_of_cells_and_rows(read, tmp_path):
    def cell(body, attributes=""):
        return f"<table:table-cell {attributes}><text:p>{body}</text:p></table:table-cell>"

    comment = "<office:annotation><text:p>aside</text:p></office:annotation>"
    write_ods(
        tmp_path / "a.ods",
        f"<table:table-row>{cell('text')}{cell('a')}{cell('b')}</table:table-row>"
        '<table:table-row table:number-rows-repeated="2">'
        + cell(f"one<text:s/>two</text:p>{comment}<text:p>three")
        + cell("50 %", 'office:value="0.5" table:number-columns-repeated="2"')
        + f"</table:table-row><table:table-row>{cell('four')}<table:covered-table-cell/>{cell('z')}"
        '</table:table-row><table:table-row table:number-rows-repeated="1048570">'
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>',
    )
    twice = {"text": "one two\nthree", "a": "0.5", "b": "0.5"}
    last = {"text": "four", "a": "", "b": "z"}
    assert read("a.ods", "text,a,b") == {"1": twice, "2": twice, "3": last}


def test_parquets_lists_and_structs_are_fields_as_in_json(read, shell, tmp_path):
    rows = [
        {"id": 2**60 + 1, "post": {"body": "paint"}, "labels": [{"name": "a"}, {"name": "b"}]},
        {"id": 2, "post": {"body": "goal"}, "labels": [{"name": "c"}]},
    ]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    assert read("a.parquet", "post.body,labels.name")[str(2**60 + 1)] == {
        "post.body": "paint",
        "labels.name": "a;b",
    }
    shell("lexatlas train a.parquet -o model")
    assert json.loads(shell("lexatlas inspect model --json"))["classes"] == ["a", "b", "c"]


def test_a_web_applications_xls_is_read_as_what_it_is(read, shell, tmp_path):
    (tmp_path / "a.xls").write_text("id\ttext\n5\tone\n", "utf-16")
    assert read("a.xls") == {"5": {"text": "one"}}
    (tmp_path / "b.xls").write_text("<html><table></table></html>")
    assert "b.xls: is HTML or XML" in shell("lexatlas tokenize b.xls 2>&1", 1)


def test_an_xls_file_has_long_and_empty_texts_and_formulas(read, tmp_path):
    texts = ["ж😀" * 9000, "", "x" * 30_000]
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for r, (text, value) in enumerate(zip(["text", *texts], ["x", True, -7, 0.07], strict=True)):
        sheet.write(r, 1, value)
        sheet.row(r).set_cell_text(0, text)
    sheet.write(4, 1, xlwt.Formula("1+1"))
    book.save(tmp_path / "a.xls")
    # xlwt stores no result, so one is put in place of its mark for that.
    stored = (tmp_path / "a.xls").read_bytes().replace(b"\3\0\0\0\0\0\xff\xff", struct.pack("d", 2))
    (tmp_path / "a.xls").write_bytes(stored)
    found = [tuple(fields.values()) for fields in read("a.xls", "text,x").values()]
    assert found == list(zip([*texts, ""], ["TRUE", "-7", "0.07", "2"], strict=True))


def test_what_unpacks_past_a_limit_is_refused(shell, tmp_path):
    write_ods(
        tmp_path / "rows.ods",
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
        f'table:number-columns-repeated="1000"><text:p>{"x" * 1000}</text:p></table:table-cell>'
        "</table:table-row>",
    )
    assert "rows.ods: its cells unpack to more than" in shell("lexatlas tokenize rows.ods 2>&1", 1)
    texts = pa.DictionaryArray.from_arrays(pa.array([0] * 5000), ["x " * 500_000])
    pq.write_table(pa.table({"text": texts}), tmp_path / "a.parquet")
    assert "unpack to more than" in shell("lexatlas tokenize a.parquet 2>&1", 1)


def test_without_arrow_the_error_says_how_to_get_it(shell, tmp_path):
    FRAME.to_parquet(tmp_path / "a.parquet")
    (tmp_path / "bare/bin").mkdir(parents=True)
    shutil.copy(ROOT / "build/bin/lexatlas", tmp_path / "bare/bin")
    assert "pip install pyarrow" in shell("bare/bin/lexatlas tokenize a.parquet 2>&1", 1)
