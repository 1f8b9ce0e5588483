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
# "Before" must precede a process's first use of CUPTI, so each round is a new process.
ROUNDS = 5

Figures = dict[str, float]


def figures(command: list[str]) -> Figures:
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {name: float(value) for name, value in map(str.split, output.splitlines())}


def spread(values: list[float], form: str) -> str:
    low, middle, high = min(values), statistics.median(values), max(values)
    return f"{middle:{form}}" + (f" ({low:{form}} to {high:{form}})" if low != high else "")


def report(title: str, rounds: list[Figures]) -> None:
    print(title)
    for name in rounds[0]:
        print(f"  {name:16}", spread([each[name] for each in rounds], ".0f"))
    if "floor" in rounds[0]:
        above = [each["profiled"] - each["floor"] for each in rounds]
        print(f"  {'above the floor':16}", spread(above, "+.0f"))
    ratios = [each["after"] / each["before"] for each in rounds]
    print(f"  {'after / before':16}", spread(ratios, ".3f"), flush=True)


def main(cofactor: str, launches: str, launcher: str) -> None:
    if not os.path.exists("/dev/nvidiactl"):
        print("Skipping the GPU launch benchmark: there is no GPU.")
        return
    print(f"Nanoseconds a launch: the median of {ROUNDS} processes, and their range.")
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "trace")
        for title, command in [
            ("Cofactor, VM stack", [cofactor, str(HERE / "launches.factor"), launcher]),
            ("Cofactor, native stack", [launches, "cost", path]),
        ]:
            report(title, [figures(command) for _ in range(ROUNDS)])
        if importlib.util.find_spec("torch"):
            script = str(HERE / "torch_launches.py")
            report("torch.profiler with stacks", [figures([sys.executable, script, path])])
        subprocess.run([launches, "soak", path], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
