"""What all estimators share: running the library, files and pickles."""

import atexit
import logging
import multiprocessing
import os
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self, TypeAlias, TypeVar, dataclass_transform

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from lexatlas import _core
from lexatlas._inputs import settings

Array: TypeAlias = NDArray[Any]
FilePath: TypeAlias = str | os.PathLike[str]
Seed: TypeAlias = int | np.random.RandomState | None
Result = TypeVar("Result")

atexit.register(_core.before_exit)
os.register_at_fork(
    before=_core.before_fork,
    after_in_parent=_core.after_fork_in_parent,
    after_in_child=_core.after_fork_in_child,
)


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(estimator: type[Result]) -> type[Result]:
    """Writes the constructor that scikit-learn asks for, which only stores its arguments."""
    return dataclass(kw_only=True, eq=False, repr=False)(estimator)


def told(outcome: tuple[Result, list[str]]) -> Result:
    """The result of a call to the library, whose messages become warnings and log records."""
    result, messages = outcome
    for message in messages:
        if message.startswith("warning: "):
            warnings.warn(message.removeprefix("warning: "), stacklevel=3)
        else:
            logging.getLogger("lexatlas").info(message)
    return result


def cores_of_worker() -> int | None:
    """The share of the cores that joblib gave this process, if it is a worker."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if multiprocessing.parent_process() and share.isdecimal() else None


def takes_texts(tags: Tags) -> Tags:
    tags.input_tags.string = True
    tags.input_tags.two_d_array = tags.input_tags.sparse = False
    return tags


@parameters
class Runs:
    device: str = "auto"
    n_jobs: int | None = None
    random_state: Seed = None

    def _run(self, **more: object) -> _core.RunSettings:
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31)
        threads = self.n_jobs
        if threads is not None and threads < 0:
            threads = max(joblib.cpu_count() + 1 + threads, 1)
        return settings(_core.RunSettings, device=self.device, threads=threads, seed=seed, **more)


class Estimator(Runs, BaseEstimator):
    _kind: ClassVar[type[_core.Tfidf | _core.Model | _core.DocumentMap]]
    _fitted: Any

    def save(self, path: FilePath) -> None:
        """Writes a model file, which the `lexatlas` command reads too."""
        check_is_fitted(self)
        self._fitted.save(path)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """A fitted estimator from a model file. Its parameters are the defaults."""
        os.stat(path)  # A missing file is Python's usual error.
        estimator = cls()
        estimator._adopt(cls._kind.load(path))
        return estimator

    def _adopt(self, fitted: Any) -> None:
        self._fitted = fitted

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def __getstate__(self) -> dict[str, Any]:
        state = dict(self.__dict__)
        if "_fitted" in state:
            with tempfile.TemporaryDirectory() as folder:
                self._fitted.save(Path(folder, "model"))
                state["_fitted"] = Path(folder, "model").read_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "_fitted" in state:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "model").write_bytes(state["_fitted"])
                self._fitted = self._kind.load(Path(folder, "model"))
