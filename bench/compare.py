#!/usr/bin/env python3
"""Times lexatlas beside whichever peers are on PATH, and prints tables for docs/performance.md.

The corpora come from LEXATLAS_CORPORA (default ../shared/corpora), and the scripts that derive the
larger inputs from the folder tools/ beside it. It fails if an answer disagrees with a peer's.
"""

import argparse
import csv
import json
import lzma
import os
import re
import subprocess
import sys
from pathlib import Path

import document_cases
import drop_in_cases
import field_cases
import kernel_cases
import learning_cases
import linear_cases
import map_cases
import meaning_cases
import rank_cases
import serving_cases
import sharing_cases
import similarity_cases
import solver_cases
import table_cases
import topic_cases
import update_cases
from harness import Bench, Case, Result
from runs import run

ROOT = Path(__file__).resolve().parents[1]
CASES = [
    case
    for module in (
        map_cases,
        linear_cases,
        field_cases,
        serving_cases,
        kernel_cases,
        solver_cases,
        similarity_cases,
        sharing_cases,
        rank_cases,
        meaning_cases,
        learning_cases,
        topic_cases,
        update_cases,
        table_cases,
        document_cases,
        drop_in_cases,
    )
    for case in module.CASES
]


def prepare(corpora: Path, folder: Path, work: str) -> None:
    """Makes the inputs that are missing, uncompressed. The large ones only if `work` names them."""
    folder.mkdir(parents=True, exist_ok=True)
    packed = {f"{path.parent.name}_{path.stem}": path for path in corpora.glob("*/*.jsonl.xz")}
    packed |= {path.stem: path for path in corpora.glob("libsvm/*.xz")}
    for name, source in packed.items():
        if not (folder / name).exists():
            (folder / name).write_bytes(lzma.decompress(source.read_bytes()))
    for source in corpora.glob("series/*.csv"):
        (folder / source.name).write_bytes(source.read_bytes())
    tools = corpora.parent / "tools"
    if not (folder / "reddit2.svm").exists():
        subprocess.run([sys.executable, tools / "make_vectors.py", folder], check=True)
    for millions in (1, 4, 10):
        if f"{millions}M" in work and not (folder / f"{millions}m.jsonl").exists():
            grow = [
                tools / "grow_corpus.py",
                corpora / "reddit/train.jsonl.xz",
                f"{millions}000000",
            ]
            with open(folder / "growing", "wb") as lines:
                subprocess.run([sys.executable, *map(str, grow)], stdout=lines, check=True)
            (folder / "growing").rename(folder / f"{millions}m.jsonl")
    if "CSV" in work and not (folder / "1m.csv").exists():
        with (
            open(folder / "1m.jsonl", "rb") as records,
            open(folder / "1m.csv", "w", newline="", encoding="utf-8") as table,
        ):
            writer = csv.DictWriter(table, ["id", "text", "label"])
            writer.writeheader()
            writer.writerows(map(json.loads, records))


def table_row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def comparison_row(case: Case, device: str, result: Result) -> str:
    ours, peer = result.ours, result.peer
    theirs = ["", "", ""]
    if peer:
        ratio = peer.seconds / ours.seconds
        theirs = [case.peer, f"{peer.seconds:.3g}", f"{ratio:,.{2 if ratio < 2 else 1}f}x"]
    answers = result.answers + ("" if result.agree else " **disagree**")
    return table_row(case.work, device, f"{ours.seconds:.3g}", *theirs, answers)


def parser_of(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--program", default=str(ROOT / "build/bin/lexatlas"))
    parser.add_argument("--data", type=Path, default=ROOT / "build/bench", help="for the inputs")
    parser.add_argument("--only", default="", help="a regular expression for the rows to run")
    parser.add_argument("--on", default="", help="a regular expression for their devices")
    parser.add_argument("--repeats", type=int, default=3, help="how often lexatlas runs")
    return parser


def rows_to_run(arguments: argparse.Namespace) -> tuple[Bench, list[tuple[Case, str]]]:
    """Makes their inputs, and prints the devices that they will use."""
    corpora = Path(os.environ.get("LEXATLAS_CORPORA", ROOT / "../shared/corpora")).resolve()
    if not corpora.is_dir():
        print(f"Skipped: no corpora in {corpora}; set LEXATLAS_CORPORA")
        sys.exit(0)

    program = os.path.abspath(arguments.program)
    bench = Bench(arguments.data.resolve(), corpora.parent / "tools", program, arguments.repeats)
    listed = json.loads(run([bench.program, "devices", "--json"], ROOT).output)
    devices = {device["name"]: device["description"] for device in listed if device["available"]}
    rows = [
        (case, device)
        for case in CASES
        for device in case.devices
        if set(device.replace("auto", "cuda").split(",")) <= set(devices)
        and re.search(arguments.only, case.work)
        and re.search(arguments.on, device)
    ]
    prepare(corpora, bench.folder, " ".join(case.work for case, _ in rows))
    print("; ".join(devices.values()), end="\n\n")
    return bench, rows


def main() -> int:
    bench, rows = rows_to_run(parser_of(__doc__).parse_args())
    print(table_row("Work", "Device", "Seconds", "Peer", "Its seconds", "Ratio", "Ours, theirs"))
    print(table_row("---", "---", "---:", "---", "---:", "---:", "---"))
    results = []
    for case, device in rows:
        results.append(case.measure(bench, device))
        print(comparison_row(case, device, results[-1]), flush=True)

    print("\n" + table_row("Work", "Device", "Milliseconds in each stage"))
    print(table_row("---", "---", "---"))
    for (case, device), result in zip(rows, results, strict=True):
        stages = [f"{name} {1000 * seconds:.0f}" for name, seconds in result.ours.stages.items()]
        print(table_row(case.work, device, ", ".join(stages).replace(f" ({device})", "")))
    return 0 if all(result.agree for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
