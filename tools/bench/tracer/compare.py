"""Prints what a GPU launch costs: bare, under bare CUPTI, under Cofactor and under torch.profiler.

Usage: compare.py COFACTOR LAUNCHES LIBLAUNCHER
"""

import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
# "Before" must precede a process's first use of CUPTI, so it takes several processes.
PROCESSES = 5

# The values that one process printed under each name, in order.
Figures = dict[str, list[float]]


def figures(command: list[str]) -> Figures:
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    result: Figures = {}
    for name, value in map(str.split, output.splitlines()):
        result.setdefault(name, []).append(float(value))
    return result


def print_row(name: str, values: list[float], form: str) -> None:
    row = f"  {name:16} {statistics.median(values):{form}}"
    if len(values) > 1:
        low, _, high = statistics.quantiles(values, method="inclusive")
        row += f" ({low:{form}} to {high:{form}})"
    print(row, flush=True)


def report(title: str, runs: list[Figures]) -> None:
    print(title)
    for name in runs[0]:
        print_row(name, [value for run in runs for value in run[name]], ".0f")
    # The machine's speed drifts, so a difference is taken between neighbours in time.
    if "floor" in runs[0]:
        pairs = [pair for run in runs for pair in zip(run["profiled"], run["floor"])]
        print_row("above the floor", [profiled - floor for profiled, floor in pairs], "+.0f")
    print_row("after / before", [min(run["after"]) / min(run["before"]) for run in runs], ".3f")


def main(cofactor: str, launches: str, launcher: str) -> None:
    if not os.path.exists("/dev/nvidiactl"):
        print("Skipping the GPU launch benchmark: there is no GPU.")
        return
    print("Nanoseconds a launch: the median, and the quartiles.")
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "trace")
        for title, command in [
            ("Cofactor, VM stack", [cofactor, str(HERE / "launches.factor"), launcher]),
            ("Cofactor, native stack", [launches, "cost", path]),
        ]:
            report(title, [figures(command) for _ in range(PROCESSES)])
        if importlib.util.find_spec("torch"):
            script = str(HERE / "torch_launches.py")
            report("torch.profiler with stacks", [figures([sys.executable, script, path])])
        subprocess.run([launches, "soak", path], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
