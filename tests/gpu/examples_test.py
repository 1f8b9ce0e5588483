"""Checks the GPU manual: every public word has an example, and each gives what it says.

Usage: examples_test.py coverage | examples_test.py run COFACTOR
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def example_lines():
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("gpu-words.md", "gpu.md"))
    return "".join(re.findall(r"```factor\n(.*?)```", pages, re.S)).splitlines()


def public_words():
    for path in (ROOT / "vm/library/gpu").rglob("*.factor"):
        text = re.sub(r"<PRIVATE.*?PRIVATE>", "", path.read_text(), flags=re.S)
        yield from re.findall(r"^(?::|::|CONSTANT:|SYNTAX:) (\S+)", text, re.M)


def check_coverage():
    words = set(public_words())
    assert "gslice" in words
    missing = words - set(" ".join(example_lines()).split())
    assert not missing, f"no example uses {sorted(missing)}"


def as_test(line):
    code, arrow, results = line.partition("! =>")
    return f"{{ {results} }} [ {code} ] unit-test" if arrow else line


def run_examples(cofactor):
    with tempfile.TemporaryDirectory() as folder:
        lines = ["USE: tools.test IN: gpu.examples", *map(as_test, example_lines())]
        (Path(folder) / "examples-tests.factor").write_text("\n".join(lines))
        sys.exit(subprocess.call([cofactor, "test", "examples-tests.factor"], cwd=folder))


if __name__ == "__main__":
    if sys.argv[1] == "coverage":
        check_coverage()
    else:
        run_examples(Path(sys.argv[2]).resolve())
