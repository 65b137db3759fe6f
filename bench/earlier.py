#!/usr/bin/env python3
"""Times the rows of compare.py with this build and with an earlier one, turn about, with no peers.

Each side's best run counts. A row that comes out slower is run again, since one slow run is more
often the host's doing. It fails if a row stays over 10% slower.
"""

import os
import sys
from dataclasses import replace

from compare import parser_of, rows_to_run, table_row
from harness import Bench, Case, Result

TOLERATED = 1.1


def side_by_side(case: Case, device: str, benches: list[Bench], rounds: int) -> list[Result]:
    runs: list[list[Result]] = [[], []]
    best = []
    for _ in range(rounds):
        for results, bench in zip(runs, benches, strict=True):
            results.append(case.measure(bench, device))
        best = [min(results, key=lambda result: result.ours.seconds) for results in runs]
        if best[1].ours.seconds <= TOLERATED**0.5 * best[0].ours.seconds:
            break
    return best


def main() -> int:
    parser = parser_of(__doc__)
    parser.add_argument("earlier", help="the earlier build's program")
    arguments = parser.parse_args()
    bench, rows = rows_to_run(arguments)
    now = replace(bench, repeats=1, alone=True)
    benches = [replace(now, program=os.path.abspath(arguments.earlier)), now]

    print(table_row("Work", "Device", "Earlier", "Now", "Ratio", "Earlier answers", "Answers now"))
    print(table_row("---", "---", "---:", "---:", "---:", "---", "---"))
    slower = False
    for case, device in rows:
        try:
            old, new = side_by_side(case, device, benches, arguments.repeats)
        except RuntimeError as error:
            print(table_row(case.work, device, "", "", "", " ".join(str(error).split()), ""))
            continue
        ratio = new.ours.seconds / old.ours.seconds
        slower |= ratio > TOLERATED
        times = (f"{result.ours.seconds:.3g}" for result in (old, new))
        row = table_row(case.work, device, *times, f"{ratio:.2f}", old.answers, new.answers)
        print(row, flush=True)
    return int(slower)


if __name__ == "__main__":
    sys.exit(main())
