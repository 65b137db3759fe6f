"""Puts lexatlas's estimators under scikit-learn's own names.

For a script: `python -m lexatlas.accelerate script.py`. In a notebook: call `install` before
importing them.
"""

import functools
import importlib
import multiprocessing.spawn
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from joblib.externals import loky
from joblib.externals.loky.backend import spawn as loky_spawn

__all__ = ["install", "uninstall"]

_SVM = ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM", "LinearSVC", "LinearSVR"]
_SWAPS = [
    ("sklearn.svm", "lexatlas.svm", _SVM),
    ("sklearn.feature_extraction.text", "lexatlas.text", ["CountVectorizer", "TfidfVectorizer"]),
]
# What each module had under a name before.
_replaced: dict[tuple[object, str], object] = {}


def install() -> None:
    """Swaps ours in, here and in the worker processes of joblib and multiprocessing.

    A class that was imported by name before the call stays scikit-learn's.
    """
    if _replaced:
        return
    for theirs, ours, names in _SWAPS:
        target, source = importlib.import_module(theirs), importlib.import_module(ours)
        for name in names:
            _replace(target, name, getattr(source, name))
    for spawn in (multiprocessing.spawn, loky_spawn):
        _replace(spawn, "get_preparation_data", _passing_on(spawn.get_preparation_data))
    _refresh_copies()


def uninstall() -> None:
    """Puts scikit-learn's back. Estimators that exist stay ours."""
    if not _replaced:
        return
    while _replaced:
        (module, name), original = _replaced.popitem()
        setattr(module, name, original)
    _refresh_copies()


def _replace(module: object, name: str, value: object) -> None:
    _replaced[module, name] = getattr(module, name)
    setattr(module, name, value)


@dataclass
class _Call:
    """Makes a call wherever it is unpickled."""

    function: Callable[..., object]
    arguments: tuple[object, ...] = ()

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return self.function, self.arguments


def _passing_on(preparation: Callable[..., dict[str, Any]]) -> Callable[..., dict[str, Any]]:
    """A new process unpickles its preparation before it imports any of the user's code."""

    @functools.wraps(preparation)
    def with_install(*arguments: Any, **keywords: Any) -> dict[str, Any]:
        data = preparation(*arguments, **keywords)
        find_us = _Call(multiprocessing.spawn.prepare, ({"sys_path": data["sys_path"]},))
        return data | {"lexatlas": [find_us, _Call(install)]}

    return with_install


def _refresh_copies() -> None:
    """One module of scikit-learn's has the names by import, and so have joblib's idle workers."""
    if calibration := sys.modules.get("sklearn.calibration"):
        vars(calibration)["LinearSVC"] = sys.modules["sklearn.svm"].LinearSVC
    if any(child.name.startswith("Loky") for child in multiprocessing.active_children()):
        loky.get_reusable_executor(reuse=True).shutdown()
