import os
import random
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
WORDS = {
    "billing": "invoice refund payment card charged amount receipt price",
    "login": "password account locked reset code username signin token",
    "shipping": "parcel courier delivery tracking late address lost damaged",
}
FILLER = "please help today again thanks problem urgent question my the"


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """No test finds vectors that an earlier build encoded."""
    monkeypatch.setenv("LEXATLAS_CACHE", str(tmp_path_factory.getbasetemp()))


@pytest.fixture
def tickets():
    """Texts and their labels."""
    draw = random.Random(1)
    labels = list(WORDS) * 40
    texts = [
        " ".join(draw.choices(WORDS[label].split(), k=5) + draw.choices(FILLER.split(), k=4))
        for label in labels
    ]
    return texts, labels


@pytest.fixture
def shell(tmp_path):
    """Runs a script in the test's folder, with the built program as `lexatlas`.

    It stops at the first command that fails, and must end with `status`.
    """
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/lexatlas").symlink_to(os.environ.get("LEXATLAS", ROOT / "build/bin/lexatlas"))

    def run(script, status=0):
        # A substitution's status is lost, so a failure in one ends the whole shell.
        strict = "set -Eeo pipefail; trap '((BASH_SUBSHELL == 0)) || kill $$' ERR"
        command = ["bash", "-c", f'{strict}; PATH="$PWD/bin:$PATH" ROOT="$0"; {script}']
        done = subprocess.run([*command, ROOT], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, f"{script}\n{done.stdout}{done.stderr}"
        return done.stdout

    return run
