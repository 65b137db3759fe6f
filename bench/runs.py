"""Runs programs and times them."""

import json
import re
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Run:
    """One timed process."""

    seconds: float
    output: str
    stages: dict[str, float] = field(default_factory=dict)
    peak_memory: int = 0
    objectives: list[float] = field(default_factory=list)
    workers: list[dict[str, Any]] = field(default_factory=list)
    bytes_sent: list[int] = field(default_factory=list)

    def number(self, pattern: str) -> float:
        """The first number that follows the pattern in the output."""
        found = re.search(pattern + r"\s*(-?[\d.]+(?:e[-+]?\d+)?)", self.output)
        if not found:
            raise ValueError(f"no {pattern!r} in: {self.output[-300:]}")
        return float(found[1])


def run(command: list[str], folder: Path, limit: float | None = None) -> Run:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=limit)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed: {done.stderr[-300:]}")
    return Run(seconds, done.stdout + done.stderr)


def run_lexatlas(command: list[str], folder: Path, repeats: int, limit: float | None = None) -> Run:
    """The run with the median time, and the time of each of its stages."""
    runs = []
    for _ in range(repeats):
        result = run([*command, "--report", "report.json"], folder, limit)
        report = json.loads((folder / "report.json").read_text())
        result.peak_memory = report["peak_host_memory"]
        result.objectives = report["objectives"]
        result.workers = [worker for worker in report["workers"] if worker["tasks"]]
        result.bytes_sent = report["bytes_sent"]
        for stage in report["stages"]:
            result.stages[f"{stage['name']} ({stage['device']})"] = stage["seconds"]
        runs.append(result)
    median = statistics.median_high(result.seconds for result in runs)
    return next(result for result in runs if result.seconds == median)


def extrapolate(command: list[str], folder: Path, marker: str, total: int, limit: float) -> Run:
    """Stops a run after `limit` seconds, and scales its pace of `marker` lines up to `total`."""
    start = time.perf_counter()
    times: list[float] = []
    lines = []
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        for line in process.stdout:
            if marker in line:
                lines.append(line)
                times.append(time.perf_counter() - start)
                if times[-1] > limit and len(times) > 1:
                    process.kill()
                    break
    pace = (times[-1] - times[0]) / (len(times) - 1)
    return Run(times[0] + pace * (total - 1), "".join(lines))
