"""Runs what the manual shows, page by page, and compares the output that it shows.

A block of `sh` or `python` is run; one of `bash` or `console` is not. A block of `text` right after
it is all that it prints, or the first or last lines of that if it ends or starts with "...".
With LEXATLAS_REWRITE_DOCS=1, each such block is rewritten from what was printed.
"""

import io
import math
import os
import random
import re
import shutil
import subprocess
from contextlib import redirect_stdout
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from sklearn.datasets import dump_svmlight_file, load_digits

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FOLDOC = ROOT / "build/foldoc-for-tests"
EDITION = "19 January 2023"
STEP = re.compile(
    r"^```(?P<language>sh|python)\n(?P<code>.*?)^```\n(?:\n```text\n(?P<shown>.*?)^```\n)?",
    re.M | re.S,
)
NUMBER = re.compile(r"\d+(?:,\d{3}\b)*(?:\.\d+)?(?:e[-+]\d+)?")


def cut_like(shown, printed):
    """As much of what was printed as is shown."""
    kept, lines = shown.splitlines(), [line.rstrip() for line in printed.splitlines()]
    if kept[-1:] == ["..."]:
        lines = [*lines[: len(kept) - 1], "..."]
    elif kept[:1] == ["..."]:
        lines = ["...", *lines[1 - len(kept) :]]
    return "".join(f"{line}\n" for line in lines)


def agree(shown, printed):
    """The words must be the same. A figure may differ by 5%, or by 0.01."""
    words, figures = [], []
    for text in (shown, printed):
        words.append(NUMBER.sub("#", text).split())
        figures.append([float(figure.replace(",", "")) for figure in NUMBER.findall(text)])
    return words[0] == words[1] and figures[0] == pytest.approx(figures[1], rel=0.05, abs=0.01)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Holds the tutorial's files, and those that other pages describe."""
    if not (FOLDOC / "EDITION").exists():
        subprocess.run([ROOT / "corpora/recipes/foldoc", FOLDOC], check=True)
    shutil.copytree(FOLDOC, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    rows, digits = load_digits(return_X_y=True)
    for first, name in enumerate(["train.libsvm", "test.libsvm"]):
        dump_svmlight_file(rows[first::2], digits[first::2], name, zero_based=False)
    noise = random.Random(1).random
    bits = [100 + 30 * math.sin(hour / 24 * math.tau) + 5 * noise() for hour in range(300)]
    pd.DataFrame({"bits": bits}).round(1).to_csv("traffic.csv", index=False)
    for name in ("ALLOW_RUN_AS_ROOT", "ALLOW_RUN_AS_ROOT_CONFIRM", "MCA_rmaps_base_oversubscribe"):
        monkeypatch.setenv(f"OMPI_{name}", "1")
    # What is shown is the CPU's output.
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if STEP.search(page.read_text())], ids=lambda page: page.name
)
def test_examples_print_what_is_shown(page, folder, shell):
    names, differences = {}, []

    def run(step):
        if step["language"] == "python":
            with redirect_stdout(io.StringIO()) as stream:
                exec(step["code"], names)
            return stream.getvalue()
        outputs = [folder / name for name in re.findall(r" -o (\S+)", step["code"])]
        before = {path: path.stat().st_mtime_ns for path in outputs if path.exists()}
        printed = shell(f"exec 2>&1\n{step['code']}")
        for path in outputs:
            assert path.stat().st_size and path.stat().st_mtime_ns != before.get(path), path
        return printed.replace("\ufeff", "")

    def refreshed(step):
        printed = run(step)
        if step["shown"] is None:
            return step[0]
        printed = cut_like(step["shown"], printed)
        if not agree(step["shown"], printed):
            differences.append(f"{step[0]}but it printed\n{printed}")
        return step.string[step.start() : step.start("shown")] + printed + "```\n"

    text = STEP.sub(refreshed, page.read_text())
    if EDITION not in (folder / "EDITION").read_text():
        pytest.skip(f"the examples ran, but the output shown is from the dictionary of {EDITION}")
    if os.environ.get("LEXATLAS_REWRITE_DOCS") == "1":
        page.write_text(text)
    else:
        assert not differences, "\n".join([*differences, "LEXATLAS_REWRITE_DOCS=1 rewrites it"])


def test_the_notebook_runs_and_draws_its_map_and_a_bar(folder, monkeypatch):
    for name in ("build", "examples"):
        (folder / name).mkdir()
    (folder / "build/foldoc").symlink_to(folder)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "build/site"))
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    notebook.cells.insert(
        0, nbformat.v4.new_code_cell("from lexatlas import _progress as p; p.PATIENCE = 0")
    )
    NotebookClient(notebook, timeout=300).execute(cwd=folder / "examples")
    shown = str([cell.get("outputs") for cell in notebook.cells])
    for part in ("<iframe", "['networks']", "Held-out accuracy", "jupyter.widget-view"):
        assert part in shown
    assert (folder / "subjects.model").exists()


def test_only_figures_may_differ_and_only_a_little():
    assert agree("2,015 documents,  93.4%", "2,016 documents, 93.1%")
    for printed in ("2,015 documents, 83.4%", "2,015 examples, 93.4%", "2,015 documents,", ""):
        assert not agree("2,015 documents, 93.4%", printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_options_and_links_exist(page, shell):
    verbs = re.findall(r"^  ([a-z-]+)  ", shell("lexatlas --help"), re.M)
    known = shell("; ".join(f"lexatlas {verb} --help" for verb in verbs)) + " --help --version "
    for option in re.findall(r"`(--[a-zA-Z0-9-]+)", page.read_text()):
        assert re.search(rf"{option}\s", known), option
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
