"""The bar that a long call draws."""

import multiprocessing
import sys
import threading
import time
import warnings
from typing import Any

PATIENCE = 1.0
_wanted: bool | None = None


def show_progress(show: bool | None = True) -> None:
    """Turns the bars on or off. With None, the main thread has them in a terminal or a notebook."""
    global _wanted
    _wanted = show


def _is_watched() -> bool:
    if _wanted is not None:
        return _wanted
    alone = threading.current_thread() is threading.main_thread()
    alone = alone and multiprocessing.parent_process() is None
    return alone and ("ipykernel" in sys.modules or getattr(sys.stderr, "isatty", bool)())


class Bar:
    """The bindings make one for each call, and show it the latest progress many times a second."""

    def __init__(self) -> None:
        self._due = time.monotonic() + PATIENCE if _is_watched() else float("inf")
        self._tqdm: Any = None

    def show(self, task: str, done: float, unit: str, share: float) -> None:
        if time.monotonic() < self._due:
            return
        # Between tasks, and in a solver that cannot know its end, only the time goes on.
        if not task or share >= 1:
            task, done, unit, share = "working", 0, "", 0
        if self._tqdm is None:
            with warnings.catch_warnings(action="ignore"):  # That a notebook has no widgets.
                from tqdm.auto import tqdm
            self._tqdm = tqdm(
                desc=task,
                total=1,
                leave=False,
                miniters=0,
                bar_format="{desc} {bar} {elapsed}{postfix}",
            )
        self._tqdm.set_description_str(task, refresh=False)
        self._tqdm.set_postfix_str(f"{done:,.0f} {unit}" if unit else "", refresh=False)
        self._tqdm.n = share
        self._tqdm.update(0)

    def close(self) -> None:
        if self._tqdm is not None:
            self._tqdm.n = 1  # A notebook keeps a bar that is not full, as one that failed.
            self._tqdm.close()
