"""The `lexatlas` command of a wheel. It is outside the package, whose imports take a second."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "..", "lexatlas", "bin", "lexatlas")
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])
