"""Estimators in forked processes, and under joblib."""

import os
import subprocess
import sys

import joblib
import pytest
from sklearn.model_selection import cross_val_score

import lexatlas
from lexatlas import TextClassifier

needs_two_cores = pytest.mark.skipif(joblib.cpu_count() < 2, reason="one core has no workers")
PRELUDE = """
import multiprocessing, os, tempfile, threading
import numpy as np
from lexatlas import SVC, DocumentMap, svm, text

draw = np.random.default_rng(1)
X, y = draw.normal(size=(300, 8)), draw.integers(3, size=300)
fork = multiprocessing.get_context("fork")

def fit(device="cpu"):
    counts = text.CountVectorizer().fit_transform(map(str, X))
    found = [kind(device=device).fit(X, y).predict(X).tolist() for kind in (SVC, svm.SVC)]
    return found, counts.nnz

def workers():
    return fit(), len(os.listdir("/proc/self/task")) > 1

def forked(function, *arguments):
    with fork.Pool(1) as pool:
        return pool.apply_async(function, arguments).get(60)
"""


def run(script):
    """In a process of its own, which has no threads of other tests'."""
    paths = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", PRELUDE + script]
    done = subprocess.run(command, env=os.environ | paths, capture_output=True, timeout=200)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


@needs_two_cores
def test_a_child_and_its_parent_both_have_workers_after_a_fork():
    script = """
wanted = fit()
with tempfile.TemporaryDirectory() as folder:
    DocumentMap(device="cpu").fit(X).write(folder)
print(all(forked(workers) == (wanted, True) == workers() for _ in range(5)))
"""
    assert run(script) == "True"


@needs_two_cores
def test_a_fork_waits_for_another_threads_fit():
    script = """
wanted, done = fit(), threading.Event()
def keep_fitting():
    while not done.is_set():
        assert fit() == wanted
thread = threading.Thread(target=keep_fitting)
thread.start()
try:
    print(all(forked(workers) == (wanted, True) for _ in range(5)))
finally:
    done.set()
"""
    assert run(script) == "True"


@pytest.mark.parametrize("device", ["cuda", "opencl"])
def test_a_child_leaves_alone_the_device_that_its_parent_started(device):
    if not any(one["available"] and one["name"] == device for one in lexatlas.devices()):
        pytest.skip(f"there is no {device} device")
    script = f"""
first = forked(fit, "{device}")
assert fit("{device}") == first and forked(fit, "auto") == fit()
try:
    forked(fit, "{device}")
except ValueError as error:
    print(error)
assert fit("{device}") == first
"""
    assert f"a forked process cannot use {device}" in run(script)


@pytest.mark.parametrize("backend", ["loky", "multiprocessing", "threading"])
def test_joblib(backend, tickets):
    def scores(jobs):
        model = TextClassifier(device="cpu")
        return cross_val_score(model, *tickets, cv=2, scoring="neg_log_loss", n_jobs=jobs).tolist()

    wanted = scores(1)
    with joblib.parallel_config(backend):
        assert scores(2) == wanted
