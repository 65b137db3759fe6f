"""`cluster` on more and more ranks of one thread, and a model of its time fitted to those runs."""

import shutil
from concurrent.futures import ThreadPoolExecutor

from harness import CPU, Bench, Case, Result
from runs import Run, run_lexatlas
from sharing_cases import MPIRUN

Job = tuple[int, int]
"""Millions of documents, and ranks."""

# The lanes run side by side, on 11 cores, so that all is done in about the time of the one rank.
LANES: list[list[Job]] = [[(4, 1)], [(4, 2), (1, 2)], [(4, 8), (4, 4), (1, 8), (1, 4)]]
FORECASTS: list[Job] = [(100, 8), (100, 64), (1000, 64), (1000, 512)]


def cluster(job: Job, bench: Bench) -> Run:
    millions, ranks = job
    folder = bench.folder / f"ranks-{millions}-{ranks}"
    folder.mkdir(exist_ok=True)
    arguments = f"cluster ../{millions}m.jsonl -o map --device cpu --threads 1".split()
    done = run_lexatlas([*MPIRUN, "-n", str(ranks), bench.program, *arguments], folder, 1)
    shutil.rmtree(folder)
    return done


def terms_of(job: Job) -> list[float]:
    """Work on samples and work on every document, each either shared or not."""
    millions, ranks = job
    return [1, 1 / ranks, millions, millions / ranks]


def seconds_by(weights: list[float], job: Job) -> float:
    return sum(weight * term for weight, term in zip(weights, terms_of(job), strict=True))


def fit(seconds: dict[Job, float]) -> list[float]:
    """The weights of at least 0 with the least squared relative error, by coordinate descent."""
    weights = [0.0] * 4
    for _ in range(20_000):
        for k in range(len(weights)):
            slopes = {job: terms_of(job)[k] / taken for job, taken in seconds.items()}
            step = sum(
                s * (1 - seconds_by(weights, job) / seconds[job]) for job, s in slopes.items()
            )
            weights[k] = max(weights[k] + step / sum(s * s for s in slopes.values()), 0)
    return weights


def describe_model(seconds: dict[Job, float]) -> str:
    weights = fit(seconds)
    error = max(abs(seconds_by(weights, job) / taken - 1) for job, taken in seconds.items())
    forecasts = [f"{job[0]}M on {job[1]}: {seconds_by(weights, job):,.0f} s" for job in FORECASTS]
    formula = "{:.3g} + {:.3g}/R + {:.3g} M + {:.3g} M/R".format(*weights)
    return f"M million on R ranks take {formula} s, to {error:.0%}; {'; '.join(forecasts)}"


def describe_run(job: Job, done: Run) -> str:
    peaks = " ".join(f"{worker['peak_memory'] / 2**20:.0f}" for worker in done.workers)
    return f"{job[0]}M on {job[1]}: {done.seconds:.3g} s, MiB {peaks}"


def scaling(bench: Bench, device: str) -> Result:
    if bench.alone:
        return Result(cluster((4, 8), bench))
    with ThreadPoolExecutor(len(LANES)) as pool:
        lanes = pool.map(lambda lane: {job: cluster(job, bench) for job in lane}, LANES)
        runs = {job: done for lane in lanes for job, done in lane.items()}
    one, eight = runs[4, 1], runs[4, 8]
    share = max(worker["peak_memory"] for worker in eight.workers) / one.peak_memory
    answers = [
        f"the largest rank has {share:.0%} of the memory",
        *(describe_run(job, runs[job]) for job in sorted(runs)),
        describe_model({job: done.seconds for job, done in runs.items()}),
    ]
    return Result(eight, one, "; ".join(answers))


CASES = [Case("4M documents (and 1M), cluster, 8 ranks", "One rank", CPU, scaling)]
