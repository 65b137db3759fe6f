"""Runs a script or a module with lexatlas's estimators under scikit-learn's names."""

import argparse
import gc
import os
import runpy
import sys

from lexatlas.accelerate import install


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m lexatlas.accelerate",
        usage="%(prog)s (SCRIPT | -m MODULE) [ARGUMENT ...]",
        description=__doc__,
    )
    parser.add_argument("-m", dest="as_module", action="store_true", help="run a module")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="its name, and its own arguments")
    chosen = parser.parse_args()
    if not chosen.command:
        parser.error("name a script, or a module after -m")
    name = chosen.command[0]
    if not chosen.as_module and not os.path.exists(name):
        parser.error(f"{name}: no such file")

    install()
    # What the imports have made stays for good, and each full collection would walk it again.
    gc.freeze()
    sys.argv = chosen.command
    if chosen.as_module:
        runpy.run_module(name, run_name="__main__", alter_sys=True)
        return
    if not sys.flags.safe_path:
        sys.path[0] = os.path.dirname(os.path.realpath(name))
    runpy.run_path(name, run_name="__main__")


if __name__ == "__main__":
    main()
