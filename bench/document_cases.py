"""The readers of documents and mail: how they scale, and how they refuse what is past a limit."""

import gzip
import random
import subprocess
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import CPU, Bench, Case, Result
from runs import Run

LINK = '<Relationship Id="{0}" Type="x/slide" Target="{0}.xml"/>'
ITEM = '<item id="{0}" href="{0}.xhtml" media-type="application/xhtml+xml"/><itemref idref="{0}"/>'
MESSAGE = "From a\nFrom: ann@example.org\nDate: 5 Mar 2024 14:15 +0000\nSubject: note\n\n{}\n\n"


def each(form: str, items: list[str] | range) -> str:
    return "".join(map(form.format, items))


def pack(path: Path, parts: dict[str, str]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, content in parts.items():
            package.writestr(name, content)


def pages(extension: str, form: str, lines: list[str]) -> dict[str, str]:
    return {
        f"{page}.{extension}": "<body>" + each(form, lines[100 * page :][:100]) + "</body>"
        for page in range(len(lines) // 100)
    }


def write_deck(path: Path, lines: list[str]) -> None:
    slides = pages("xml", "<p><t>{}</t></p>", lines)
    numbers = range(len(slides))
    deck = "<presentation>" + each('<sldId r:id="{}"/>', numbers) + "</presentation>"
    parts = {
        "presentation.xml": deck,
        "_rels/presentation.xml.rels": f"<r>{each(LINK, numbers)}</r>",
    }
    pack(path, {f"ppt/{name}": part for name, part in (parts | slides).items()})


def write_book(path: Path, lines: list[str]) -> None:
    chapters = pages("xhtml", "<p>{}</p>", lines)
    spine = f"<package>{each(ITEM, range(len(chapters)))}</package>"
    pack(
        path, {"META-INF/container.xml": '<rootfile full-path="a.opf"/>', "a.opf": spine} | chapters
    )


WRITERS: dict[str, Callable[[Path, list[str]], object]] = {
    "mbox": lambda path, lines: path.write_text(each(MESSAGE, lines)),
    "html": lambda path, lines: path.write_text(each("<p>{}</p>", lines)),
    "srt": lambda path, lines: path.write_text(each("1\n00:01,0 --> 00:02,0\n{}\n\n", lines)),
    "docx": lambda path, lines: pack(
        path, {"word/document.xml": f"<body>{each('<p><t>{}</t></p>', lines)}</body>"}
    ),
    "odt": lambda path, lines: pack(
        path, {"content.xml": f"<body>{each('<p>{}</p>', lines)}</body>"}
    ),
    "pptx": write_deck,
    "epub": write_book,
}


def scaling(extension: str, bench: Bench, device: str) -> Result:
    draw = random.Random(1)
    words = [f"w{number}" for number in range(5000)]
    runs = []
    for count in (10_000, 100_000):
        lines = [" ".join(draw.choices(words, k=20)) for _ in range(count)]
        WRITERS[extension](bench.folder / f"document.{extension}", lines)
        runs.append(bench.ours(f"tokenize document.{extension} -o /dev/null", device))
    seconds, memory = runs[1].seconds / runs[0].seconds, runs[1].peak_memory / runs[0].peak_memory
    answers = f"{seconds:.1f} times the time and {memory:.1f} times the memory of a tenth"
    return Result(runs[1], answers=answers, agree=max(seconds, memory) <= 12)


BOMBS: dict[str, Callable[[Path], object]] = {
    "large.docx": lambda path: pack(path, {"word/document.xml": " " * 300_000_000}),
    "large.epub": lambda path: pack(path, {f"{n}.xhtml": " " * 10_000_000 for n in range(30)}),
    "large.md.gz": lambda path: path.write_bytes(gzip.compress(b"a " * 150_000_000, 1)),
    "wide.html": lambda path: path.write_text("<br>" * 10_000_000),
    "deep.html": lambda path: path.write_text("<div>" * 1_000_000),
    "wide.eml": lambda path: path.write_text("To: a\n" * 5_000_000),
}


def refusal(name: str, bench: Bench, device: str) -> Result:
    BOMBS[name](bench.folder / name)
    command = ["prlimit", "--data=1000000000", bench.program, "tokenize", name, "--device", device]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=bench.folder, capture_output=True, text=True, timeout=60)
    ours = Run(time.perf_counter() - start, done.stderr)
    refused = done.returncode == 1 and name in done.stderr
    return Result(ours, answers=done.stderr.strip(), agree=refused and ours.seconds < 10)


CASES = [
    *(Case(f"100,000 paragraphs, .{kind}", "", CPU, partial(scaling, kind)) for kind in WRITERS),
    *(Case(f"Refusing {name} in 1 GB", "", CPU, partial(refusal, name)) for name in BOMBS),
]
