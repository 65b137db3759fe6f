"""LS-SVM and LP-SVM beside SciPy, forecasts beside the last value, and a GPU beside one core."""

import json
from dataclasses import replace
from functools import partial

from harness import BOTH, CPU, GPU, Bench, Case, Result
from runs import Run, run

LEAST_SQUARES = "--solver lssvm --task regression --gamma 0.041666666666666664 -C 100"


def normal_rows(count: int, bench: Bench) -> str:
    """24 standard normal features, with y = sin(x1) + x2 x3."""
    name = f"normal{count}.svm"
    if not (bench.folder / name).exists():
        replace(bench, alone=False).peer(f"scipy make {count} {name}")
    return name


def training_alone(arguments: str, bench: Bench, device: str) -> Run:
    ours = bench.ours(f"train {arguments} -o model", device, repeats=1)
    ours.seconds = ours.stages[f"train ({device})"]
    return ours


def large_system(bench: Bench, device: str) -> Result:
    name = normal_rows(200_000, bench)
    ours = bench.ours(f"train {name} -o model {LEAST_SQUARES} --memory 4G", device, repeats=1)
    facts = json.loads(run([bench.program, "inspect", "model", "--json"], bench.folder).output)
    check = bench.peer(f"scipy residual {name} model")
    residual = check.number("residual") if check else facts["training"]["residual"]
    answers = f"{facts['training']['iterations']} iterations; true residual {residual:.1e}"
    return Result(ours, answers=answers, agree=residual <= 1e-3)


def beside_scipy(name: str, options: str, task: str, bench: Bench, device: str) -> Result:
    data = name or normal_rows(30_000, bench)
    ours = training_alone(f"{data} {options}", bench, device)
    peer = bench.peer(f"scipy {task} {data}")
    if not peer:
        return Result(ours)
    mine, theirs = ours.objectives[0], peer.number("objective")
    answers = f"objective {mine:.7g}, {theirs:.7g}"
    return Result(ours, Run(peer.number("seconds"), ""), answers, abs(mine / theirs - 1) < 1e-4)


def forecast(name: str, bench: Bench, device: str) -> Result:
    ours = bench.ours(f"forecast {name}.csv --backtest 0.3333 --json --quiet", device, repeats=1)
    result = json.loads(ours.output)
    ratio, coverage = result["rmse"] / result["naive_rmse"], result["interval_coverage"]
    return Result(
        ours, answers=f"RMSE {ratio:.3f} of the last value's; {coverage:.0%} in intervals"
    )


def part_of_a9a(count: int, bench: Bench) -> str:
    with open(bench.folder / "a9a", "rb") as lines:
        (bench.folder / "part.svm").write_bytes(b"".join(lines.readlines()[:count]))
    return "part.svm"


def beside_one_core(count: int, options: str, bench: Bench, device: str) -> Result:
    arguments = f"{part_of_a9a(count, bench)} {options}"
    ours = training_alone(arguments, bench, device)
    if bench.alone:
        return Result(ours, answers=f"objective {ours.objectives[0]:.6g}")
    alone = training_alone(f"{arguments} --threads 1", bench, "cpu")
    return Result(ours, alone, agree=abs(ours.objectives[0] / alone.objectives[0] - 1) < 1e-3)


def whole_job(count: int, bench: Bench, device: str) -> Result:
    """With the start of the GPU and of its libraries, which training alone leaves out."""
    options = "--solver lssvm --kernel rbf --gamma 0.05 -C 1"
    return Result(bench.ours(f"train {part_of_a9a(count, bench)} {options} -o model", device))


SERIES = (
    "isp_traffic_hourly",
    "uk_backbone_traffic_hourly",
    "isp_traffic_5min",
    "santafe_laser",
    "sunspots_monthly",
)
FAMILIES = (
    ("SMO", "smo", (2000, 8000, 32000)),
    ("LS-SVM", "lssvm", (1000, 3000, 8000)),
    ("LP-SVM", "lp", (1000, 3000, 8000)),
)
CASES = [
    Case("LS-SVM, 200,000 rows in 4 GiB", "", GPU, large_system),
    Case(
        "LS-SVM, 30,000 rows, training alone",
        "SciPy's Cholesky",
        GPU,
        partial(beside_scipy, "", LEAST_SQUARES, "cholesky"),
    ),
    Case(
        "LP-SVM, a9a, training alone",
        "HiGHS",
        BOTH,
        partial(beside_scipy, "a9a", "--solver lp -C 1", "highs"),
    ),
    *(Case(f"LS-SVM, {n:,} rows of a9a", "", BOTH, partial(whole_job, n)) for n in (1000, 8000)),
    *(Case(f"Forecast, {name}", "", CPU, partial(forecast, name)) for name in SERIES),
    *(
        Case(
            f"{family}, {count:,} rows of a9a, training alone",
            "One core",
            GPU,
            partial(beside_one_core, count, f"--solver {solver} --kernel rbf --gamma 0.05 -C 1"),
        )
        for family, solver, counts in FAMILIES
        for count in counts
    ),
]
