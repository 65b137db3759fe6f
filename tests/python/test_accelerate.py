import os
import subprocess
import sys
from pathlib import Path

import pytest

import lexatlas

SITE = str(Path(lexatlas.__file__).parents[1])
# It says whose classes a process sees: those that it imported at its start, and those it looks up.
PROGRAM = """
import multiprocessing, sys
from joblib import Parallel, delayed
from sklearn.svm import SVC

def makers(_=None):
    from sklearn.feature_extraction import text
    from sklearn import calibration, svm
    classes = SVC, svm.NuSVR, calibration.LinearSVC, text.TfidfVectorizer, text.CountVectorizer
    return "+".join(sorted({kind.__module__.partition(".")[0] for kind in classes}))
"""


@pytest.fixture
def python(tmp_path):
    def run(*arguments, status=0, path=SITE):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == status, done.stderr
        return (done.stdout + done.stderr).strip()

    return run


@pytest.mark.parametrize("how", [["tools/job.py"], ["-m", "tools.job"]])
def test_a_program_runs_as_python_would_run_it(how, python, tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/job.py").write_text(
        PROGRAM + "print(__name__, sys.argv[1:], sys.path[0], makers()); sys.exit(3)"
    )
    arguments = [*how, "-m", "--help", "--", "a b"]
    expected = python(*arguments, status=3).replace("sklearn", "lexatlas")
    assert python("-m", "lexatlas.accelerate", *arguments, status=3) == expected


def test_it_holds_in_worker_processes(python, tmp_path):
    (tmp_path / "job.py").write_text(
        PROGRAM
        + """
if __name__ == "__main__":
    print(*Parallel(2)([delayed(makers)()]))
    for method in ("spawn", "fork"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.apply(makers))
"""
    )
    assert python("-m", "lexatlas.accelerate", "job.py").split() == ["lexatlas"] * 3


def test_a_notebook_swaps_them_in_and_out_though_workers_are_waiting(python):
    cells = f"""
import sys
sys.path.append({SITE!r})
from joblib import Parallel, delayed
from lexatlas import accelerate

def makers():
    from sklearn import calibration, svm
    return {{kind.__module__.partition(".")[0] for kind in (svm.SVC, calibration.LinearSVC)}}

Parallel(2)([delayed(abs)(1)])
accelerate.install()
accelerate.install()
print(*makers() | Parallel(2)([delayed(makers)()])[0])
accelerate.uninstall()
print(*makers())
"""
    assert python("-c", cells, path="").split() == ["lexatlas", "sklearn"]


def test_a_missing_script_is_named(python):
    assert "gone.py: no such file" in python("-m", "lexatlas.accelerate", "gone.py", status=2)
