"""Reading tables: its speed, how it grows with the rows, and how soon too much is refused."""

import gzip
import json
import random
import subprocess
import tarfile
import time
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from harness import CPU, Bench, Case, Result
from runs import Run

MEBIBYTE = b" " * 2**20
STREAMS = ("csv.gz", "jsonl.gz", "json.gz", "zip", "tar.gz")


def write_package(path: Path, parts: dict[str, Iterable[bytes]]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, pieces in parts.items():
            with package.open(name, "w") as part:
                part.writelines(pieces)


def write_ods(path: Path, rows: Iterable[str]) -> None:
    body = "".join(rows)
    write_package(path, {"content.xml": [f'<body><table name="S">{body}</table></body>'.encode()]})


def write_xls(path: Path, rows: list[list[Any]]) -> None:
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for r, row in enumerate(rows):
        for c, value in enumerate(row):
            sheet.write(r, c, value)
    book.save(path)


def make_table(bench: Bench, count: int, kind: str) -> str:
    """Rows with an id, a text of 25 words, a label, a number and a date, unless they are there."""
    import pandas as pd

    path = bench.folder / f"rows{count}.{kind}"
    if path.exists():
        return path.name
    draw = random.Random(1)
    words = [f"w{draw.getrandbits(24):x}" for _ in range(20_000)]
    frame = pd.DataFrame(
        {
            "id": range(count),
            "text": [" ".join(draw.choices(words, k=25)) for _ in range(count)],
            "label": draw.choices(words[:20], k=count),
            "minutes": draw.choices(range(1000), k=count),
            "day": "2024-03-05",
        }
    )
    rows = [list(frame), *frame.to_numpy().tolist()] if kind in ("ods", "xls") else []
    cell = "<table-cell><p>{}</p></table-cell>".format
    writers: dict[str, Callable[[], object]] = {
        "csv": lambda: frame.to_csv(path, index=False),
        "jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        "json": lambda: frame.to_json(path),
        "xlsx": lambda: frame.to_excel(path, index=False, engine="xlsxwriter"),
        "xls": lambda: write_xls(path, rows),
        "ods": lambda: write_ods(
            path,
            (
                f"<table-row>{''.join(cell(escape(str(v))) for v in row)}</table-row>"
                for row in rows
            ),
        ),
        "parquet": lambda: frame.to_parquet(path),
        "arrow": lambda: frame.to_feather(path),
    }
    writers[kind]()
    return path.name


def read(bench: Bench, name: str) -> Run:
    """Reads the texts and cuts them into words."""
    return bench.ours(f"tokenize {name} -o /dev/null", "cpu")


def parquet(bench: Bench, device: str) -> Result:
    import pyarrow.json
    import pyarrow.parquet

    path = bench.folder / "1m.parquet"
    if not path.exists():
        pyarrow.parquet.write_table(pyarrow.json.read_json(bench.folder / "1m.jsonl"), path)
    ours, lines = read(bench, path.name), read(bench, "1m.jsonl")
    return Result(ours, lines, agree=ours.seconds <= 1.05 * lines.seconds)


def workbook(bench: Bench, device: str) -> Result:
    ours = read(bench, make_table(bench, 200_000, "xlsx"))
    within = ours.seconds <= 5 and ours.peak_memory < 10**9
    return Result(ours, answers=f"{ours.peak_memory / 2**20:.0f} MiB of memory", agree=within)


def growth(kind: str, bench: Bench, device: str) -> Result:
    count = 6_000 if kind == "xls" else 20_000
    few, many = (read(bench, make_table(bench, rows, kind)) for rows in (count, 10 * count))
    times, memory = many.seconds / few.seconds, many.peak_memory / few.peak_memory
    answers = f"{10 * count:,} rows: {times:.1f} times the time, {memory:.1f} times the memory"
    return Result(many, answers=answers, agree=max(times, memory) <= 12)


def write_bomb(path: Path) -> None:
    """A small file that would unpack to a gibibyte or more."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    kind = path.name.removeprefix("bomb.")
    blanks = [MEBIBYTE] * 1024
    if kind == "xlsx":
        main = b'<R Id="a" Type="x/officeDocument" Target="xl/workbook.xml"/>'
        related = {"_rels/.rels": [main], "xl/_rels/workbook.xml.rels": [b"<R/>"]}
        write_package(path, {**related, "xl/workbook.xml": [b"<w>", *blanks, b"</w>"]})
    elif kind == "ods":
        cell = '<table-cell number-columns-repeated="16000"><p>x</p></table-cell>'
        write_ods(path, [f'<table-row number-rows-repeated="1000000">{cell}</table-row>'])
    elif kind == "xls":
        write_xls(path, [["text"] * 10, *[["x" * 4000] * 30] * 10_000])
    elif kind == "zip":
        write_package(path, {"a/1.txt": blanks, "b/2.txt": [b"x"]})
    elif kind == "tar.gz":
        member = tarfile.TarInfo("a/1.txt")
        member.size = 2**30
        with open("/dev/zero", "rb") as zeros, tarfile.open(path, "w:gz") as archive:
            archive.addfile(member, zeros)
    elif kind.endswith(".gz"):
        start = {"csv.gz": 'text\n"', "jsonl.gz": '{"text": "', "json.gz": '{"data": ["'}[kind]
        path.write_bytes(gzip.compress(start.encode()) + gzip.compress(MEBIBYTE) * 1024)
    elif kind == "parquet":
        texts = pa.DictionaryArray.from_arrays(pa.array([0] * 100_000), ["x " * 2**19])
        pq.write_table(pa.table({"text": texts}), path, store_schema=False)
    else:
        table = pa.table({"text": pa.repeat("x " * 2**19, 1024)})
        options = pa.ipc.IpcWriteOptions(compression="zstd")
        with pa.ipc.new_file(path, table.schema, options=options) as file:
            file.write_table(table)


def refusal(kind: str, bench: Bench, device: str) -> Result:
    path = bench.folder / f"bomb.{kind}"
    if not path.exists():
        write_bomb(path)
    command = ["prlimit", f"--as={10**9}", bench.program, "tokenize", path.name, "--threads", "2"]
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=bench.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, timeout=60
    )
    ours = Run(time.perf_counter() - start, done.stderr.decode().strip().splitlines()[-1])
    refused = done.returncode == 1 and path.name in ours.output and ours.seconds < 10
    reason = ours.output.partition(f"{path.name}: ")[2].partition(";")[0] or ours.output
    return Result(ours, answers=json.dumps(reason), agree=refused)


CASES = [
    Case("1M documents, read from Parquet", "JSON Lines", CPU, parquet),
    Case("200,000 rows, read from .xlsx", "", CPU, workbook),
    *(
        Case(f"Ten times the rows, read from .{kind}", "", CPU, partial(growth, kind))
        for kind in ("csv", "jsonl", "json", "xlsx", "xls", "ods", "parquet", "arrow")
    ),
    *(
        Case(f"Too much to read from .{kind}, in 1 GB", "", CPU, partial(refusal, kind))
        for kind in (*STREAMS, "xlsx", "xls", "ods", "parquet", "arrow")
    ),
]
