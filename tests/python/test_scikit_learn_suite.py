"""scikit-learn's own tests, run where they are installed, with our estimators swapped in."""

import ast
import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import lexatlas

ROOT = Path(__file__).resolve().parents[2]
MODULES = [
    "sklearn.svm.tests.test_svm",
    "sklearn.svm.tests.test_sparse",
    "sklearn.feature_extraction.tests.test_text",
]


def naming_something_private(module):
    source = ast.parse(Path(importlib.util.find_spec(module).origin).read_text())
    return {
        function.name
        for function in source.body
        if isinstance(function, ast.FunctionDef)
        for node in ast.walk(function)
        if re.match("_[a-zA-Z]", getattr(node, "attr", getattr(node, "id", "")))
    }


def test_nine_in_ten_pass_and_the_manual_lists_the_rest(tmp_path):
    options = ["-q", "-p", "no:cacheprovider", "--junitxml", "cases.xml", "--pyargs", *MODULES]
    done = subprocess.run(
        [sys.executable, "-m", "lexatlas.accelerate", "-m", "pytest", *options],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(lexatlas.__file__).parents[1])},
        capture_output=True,
        text=True,
    )
    assert done.returncode in (0, 1), done.stdout + done.stderr
    private = set().union(*map(naming_something_private, MODULES))
    cases = [
        (name, case.find("failure") is None and case.find("error") is None)
        for case in ElementTree.parse(tmp_path / "cases.xml").iter("testcase")
        for name in [case.get("name").partition("[")[0]]
        if name not in private and case.find("skipped") is None
    ]
    failed = [name for name, passed in cases if not passed]
    print(f"{len(cases) - len(failed)} of {len(cases)} pass; not {sorted(set(failed))}")
    assert len(cases) > 200
    assert len(failed) <= len(cases) / 10
    manual = (ROOT / "docs/scikit-learn.md").read_text()
    assert {name for name in failed if f"`{name}`" not in manual} == set()
