"""What every case of the comparison works with."""

import importlib.util
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from runs import Run, run, run_lexatlas

BOTH = ("cuda", "cpu")
GPU = ("cuda",)
CPU = ("cpu",)
# Each peer's script, and the module that it needs.
SCRIPTS = {
    "scikit-learn": ("scikit_learn.py", "sklearn"),
    "column_transformer": ("fields_peer.py", "pandas"),
    "fastapi": ("serving_peer.py", "fastapi"),
    "scipy": ("scipy_peer.py", "sklearn"),
    "sentence_transformers": ("encoder_peer.py", "sentence_transformers"),
    "onnxruntime": ("encoder_peer.py", "onnxruntime"),
}


@dataclass
class Result:
    ours: Run
    peer: Run | None = None
    answers: str = ""
    agree: bool = True


@dataclass
class Bench:
    """The folder that holds the data, and the program to time there."""

    folder: Path
    tools: Path
    program: str
    repeats: int
    alone: bool = False
    """Whether to leave out the runs that ours is set beside."""

    def __post_init__(self) -> None:
        self.peer_runs: dict[str, Run] = {}

    def ours(
        self, arguments: str, device: str, repeats: int = 0, limit: float | None = None
    ) -> Run:
        command = [self.program, *arguments.split(), "--device", device]
        return run_lexatlas(command, self.folder, repeats or self.repeats, limit)

    def find(self, name: str) -> list[str] | None:
        """A peer's command. Our own svm-train link is no peer."""
        if self.alone:
            return None
        if name in SCRIPTS:
            script = str(Path(__file__).with_name(SCRIPTS[name][0]))
            return [sys.executable, script] if importlib.util.find_spec(SCRIPTS[name][1]) else None
        if name == "torch_som.py":
            script = str(self.tools / name)
            return [sys.executable, script] if importlib.util.find_spec("torch") else None
        path = shutil.which(name)
        return [path] if path and Path(path).resolve().name != "lexatlas" else None

    def peer(self, line: str) -> Run | None:
        """Runs a peer once, however many cases ask for it."""
        name, *arguments = line.split()
        command = self.find(name)
        if command and line not in self.peer_runs:
            self.peer_runs[line] = run(command + arguments, self.folder)
        return self.peer_runs.get(line)


@dataclass
class Case:
    work: str
    peer: str
    devices: tuple[str, ...]
    measure: Callable[[Bench, str], Result]
