import re
import sys

import pandas as pd

OPENCL_WORKS = re.compile(r"^opencl +(?!not available)\S", re.M)


def test_the_example_builds_against_an_installation(shell, tickets, tmp_path):
    pd.DataFrame({"text": tickets[0], "label": tickets[1]}).to_csv(tmp_path / "in.csv")
    shell('cmake --install "$ROOT/build" --prefix first; mv first moved')
    shell('cmake -S "$ROOT/examples" -B example -G Ninja -DCMAKE_PREFIX_PATH="$PWD/moved"')
    shell("cmake --build example")
    assert shell('example/sort_tickets in.csv "refund my card"').startswith("billing, with")
    assert (tmp_path / "map/map.html").exists()
    assert OPENCL_WORKS.search(shell("moved/bin/lexatlas devices"))
    page = (tmp_path / "moved/share/man/man1/lexatlas.1").read_text()
    assert ".SH lexatlas forecast" in page
    assert r"\-\-min\-score" in page


def test_no_library_is_taken_from_the_working_folder(shell, tmp_path):
    for name in ("libc.so.6", "libxml2.so.2", "libOpenCL.so.1"):
        (tmp_path / name).write_text("a document")
    assert OPENCL_WORKS.search(shell("lexatlas devices"))
    shell(f'PYTHONPATH="$ROOT/build/site" "{sys.executable}" -c "import lexatlas"')


def test_each_verbs_help_opens_with_an_example(shell):
    verbs = re.findall(r"^  ([a-z-]+)  ", shell("lexatlas --help"), re.M)
    assert len(verbs) >= 14
    for verb in verbs:
        assert shell(f"lexatlas {verb} --help").startswith(f"lexatlas {verb}")
    assert re.fullmatch(r"lexatlas \d+\.\d+\.\d+\n", shell("lexatlas --version"))


def test_verbs_and_options_are_completed(shell):
    def completions(line):
        return shell(
            f'source "$ROOT/apps/cli/completion.bash"; COMP_WORDS=({line}); '
            f"COMP_CWORD={line.count(' ')}; _lexatlas || true; echo ${{COMPREPLY[*]}}"
        ).split()

    assert completions("lexatlas p") == ["place", "predict"]
    assert completions("lexatlas train in.csv --co") == ["--cost", "--coef0"]
    assert completions("lexatlas train in") == []
