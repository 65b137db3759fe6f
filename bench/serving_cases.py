"""`serve` under load from wrk, which shares the servers' cores.

LEXATLAS_LOAD_SECONDS shortens the runs.
"""

import json
import os
import re
import shutil
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from harness import CPU, Bench, Case, Result
from runs import Run, run

# Each request has the next of the bodies.
SCRIPT = """
local requests, turn = {}, 0
function init()
  for body in io.lines("bodies.jsonl") do
    table.insert(requests, wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body))
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
"""


def seconds_of(usual: int) -> int:
    return int(os.environ.get("LEXATLAS_LOAD_SECONDS", usual))


@contextmanager
def served(command: list[str], bench: Bench) -> Iterator[str]:
    """Its URL."""
    with subprocess.Popen(command, cwd=bench.folder, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def prepare(corpus: str, bench: Bench) -> list[str]:
    """Makes the model and the requests, and returns our server's command."""
    with open(bench.folder / f"{corpus}_test.jsonl", "rb") as lines:
        bodies = [json.dumps({"texts": [json.loads(line)["text"]]}) + "\n" for line in lines]
    (bench.folder / "bodies.jsonl").write_text("".join(bodies))
    (bench.folder / "load.lua").write_text(SCRIPT)
    bench.ours(f"train {corpus}_train.jsonl -o served.model", "cpu", repeats=1)
    return [bench.program, "serve", "served.model", "--port", "0", "--quiet"]


def load(url: str, clients: int, seconds: int, bench: Bench) -> Run:
    """Its time is that of 10,000 requests."""
    options = f"-t1 -c{clients} -d{seconds} --timeout 10 --latency -s load.lua"
    done = run(["wrk", *options.split(), f"{url}/predict"], bench.folder)
    return Run(10_000 / done.number("Requests/sec:"), done.output)


def failed(done: Run) -> bool:
    return "Non-2xx" in done.output or "Socket errors" in done.output


def pace(done: Run) -> str:
    slowest = re.findall(r"99%\s+(\S+)", done.output)[0]
    return f"{done.number('Requests/sec:'):,.0f} a second, 99% within {slowest}"


def single_texts(corpus: str, clients: int, bench: Bench, device: str) -> Result:
    with served(prepare(corpus, bench), bench) as url:
        ours = load(url, clients, seconds_of(10), bench)
    if not (command := bench.find("fastapi")):
        return Result(ours, answers=pace(ours), agree=not failed(ours))
    with served([*command, f"{corpus}_train.jsonl"], bench) as url:
        load(url, clients, 1, bench)
        peer = load(url, clients, seconds_of(10), bench)
    return Result(ours, peer, f"{pace(ours)}; {pace(peer)}", not failed(ours) and not failed(peer))


def metric(url: str, name: str) -> float:
    with urllib.request.urlopen(f"{url}/metrics") as response:
        return float(re.findall(rf"^{name}\S* (\S+)", response.read().decode(), re.M)[0])


def replaced_midway(bench: Bench, device: str) -> Result:
    seconds = seconds_of(60)
    command = prepare("clinc", bench)
    bench.ours("train clinc_train.jsonl -o next.model --seed 2", "cpu", repeats=1)
    memory = []
    with served(command, bench) as url, ThreadPoolExecutor() as pool:
        running = pool.submit(load, url, 64, seconds, bench)
        for sixth in range(1, 6):
            time.sleep(seconds / 6)
            memory.append(metric(url, "process_resident_memory_bytes") / 2**20)
            if sixth == 3:
                (bench.folder / "next.model").replace(bench.folder / "served.model")
        ours = running.result()
        reloads = metric(url, "lexatlas_reloads_total")
    answers = (
        f"{pace(ours)}; {'errors' if failed(ours) else 'no error'}; "
        f"{', '.join(f'{size:.0f}' for size in memory)} MiB of memory"
    )
    sound = not failed(ours) and reloads == 1 and memory[-1] < 1.2 * memory[0]
    return Result(ours, answers=answers, agree=sound)


PEER = "scikit-learn, FastAPI"
CASES = [
    Case("serve, 10,000 short texts, 1 client", PEER, CPU, partial(single_texts, "clinc", 1)),
    Case("serve, 10,000 short texts, 64 clients", PEER, CPU, partial(single_texts, "clinc", 64)),
    Case("serve, 10,000 long posts, 64 clients", PEER, CPU, partial(single_texts, "20news", 64)),
    Case("serve, 10,000 short texts, with a model replaced", "", CPU, replaced_midway),
] * bool(shutil.which("wrk"))
