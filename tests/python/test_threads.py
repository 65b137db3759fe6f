import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lexatlas import LSSVC, SVC, LinearSVC, TextClassifier


@pytest.fixture
def ctrl_c():
    """A shell's background job starts with the signal ignored."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize(
    "endless",
    [
        SVC(kernel="linear", C=1e9, tol=1e-12),
        LSSVC(C=1e9, tol=1e-30, method="jacobi"),
        LinearSVC(C=1e9, tol=1e-30, loss="hinge"),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_ctrl_c_from_another_thread_stops_a_fit(endless):
    """That thread could not run if the fit held the GIL."""
    draw = np.random.default_rng(1)
    rows, labels = draw.normal(size=(20_000, 20)), draw.integers(9, size=20_000)
    timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        endless.set_params(device="cpu").fit(rows, labels)
    assert not endless.__sklearn_is_fitted__()
    assert SVC().fit(rows[:9], labels[:9]).predict(rows).shape == (20_000,)


def test_threads_fit_side_by_side_with_the_same_result(tickets):
    def probabilities(jobs):
        return TextClassifier(n_jobs=jobs, device="cpu").fit(*tickets).predict_proba(tickets[0])

    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(probabilities, [1, 2, -1, None]):
            np.testing.assert_array_equal(found, probabilities(1))
