"""Runs what the manual shows, page by page, on made-up files of the names that it uses."""

import math
import re
from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file, load_iris

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))


def commands(page):
    """Those that use lexatlas, as against installing it."""
    lines = blocks(page, "sh").splitlines()
    return [line for line in lines if re.match(r"(mpirun .* )?lexatlas ", line)]


@pytest.fixture
def folder(tmp_path, tickets, monkeypatch):
    table = pd.DataFrame({"text": tickets[0], "label": tickets[1], "product": "a", "priority": 1})
    table["opened"] = pd.date_range("2024-01-01", periods=len(table))
    for name in ("tickets", "labelled", "test", "new"):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    for name in ("train", "test"):
        path = str(tmp_path / f"{name}.libsvm")
        dump_svmlight_file(*load_iris(return_X_y=True), path, zero_based=False)
    bits = [100 + 30 * math.sin(hour / 24 * math.tau) + hour * 7 % 5 for hour in range(300)]
    pd.DataFrame({"bits": bits}).to_csv(tmp_path / "traffic.csv", index=False)
    monkeypatch.chdir(tmp_path)
    for name in ("ALLOW_RUN_AS_ROOT", "ALLOW_RUN_AS_ROOT_CONFIRM", "MCA_rmaps_base_oversubscribe"):
        monkeypatch.setenv(f"OMPI_{name}", "1")
    return tmp_path


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands(page, folder, shell):
    for command in commands(page):
        if "names.csv" in command:  # As the map's page exports it.
            clusters = pd.read_csv("map/clusters.csv")[["cluster", "label"]]
            clusters.assign(name=clusters.label.str.upper()).to_csv("names.csv", index=False)
        printed = shell(command)
        output = re.search(r" -o (\S+)", command)
        assert (folder / output[1]).stat().st_size if output else printed, command


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python(page, folder):
    exec(blocks(page, "python"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_options_and_links_exist(page, shell):
    verbs = re.findall(r"^  ([a-z-]+)  ", shell("lexatlas --help"), re.M)
    known = shell("; ".join(f"lexatlas {verb} --help" for verb in verbs)) + " --help --version "
    for option in re.findall(r"`(--[a-zA-Z0-9-]+)", page.read_text()):
        assert re.search(rf"{option}\s", known), option
    for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
