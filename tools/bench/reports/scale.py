"""Times the terminal tools on a large profile, and on one ten times as large in every way.

usage: scale.py COFACTOR COFACTOR-SYNTHESIZE
"""

import os
import shutil
import subprocess
import sys
import tempfile
from typing import NamedTuple

ROUNDS = 3
VIEWS = ["", "--flat", "--top-down", "--bottom-up", "--lines main", "--gpu"]


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: float


def measure(command: list[str]) -> Cost:
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"{' '.join(command)} failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def least_costs(commands: list[list[str]], runs: int = ROUNDS) -> list[Cost]:
    """Takes turns, so that a busy spell on the machine falls on all of them."""
    rounds = [[measure(command) for command in commands] for _ in range(runs)]
    return [min(costs) for costs in zip(*rounds)]


def show(task: str, cost: Cost) -> str:
    return f"{task:<34} {cost.cpu_seconds:6.2f} s {cost.megabytes:6.0f} MB"


def main(cofactor: str, synthesize: str, folder: str) -> None:
    files = [f"{folder}/1.cprof", f"{folder}/10.cprof"]
    for file, scale in zip(files, (1, 10)):
        million = scale * 10**6
        shape = [f"samples={million}", f"stacks={scale * 50_000}", f"gpu={million}", "allocations=0"]
        subprocess.run([synthesize, file, *shape], check=True)
    print("1,000,000 samples over 50,000 stacks and 1,000,000 GPU records, then ten times each.")
    print(f"CPU time and peak memory, the least of {ROUNDS} runs.\n")
    for view in VIEWS:
        small, large = least_costs([[cofactor, "report", file, *view.split()] for file in files])
        print(
            show(f"report {view}", small),
            f"   ten times: {large.cpu_seconds / small.cpu_seconds:4.1f} x the time,",
            f"{large.megabytes / small.megabytes:4.1f} x the memory",
            flush=True,
        )

    exported = f"{folder}/1.pb.gz"
    others = {
        "diff": [cofactor, "diff", files[0], files[0]],
        "export --format pprof": [cofactor, "export", files[0], "-o", exported],
        "export --format collapsed": [cofactor, "export", files[0], "--format", "collapsed"],
    }
    for task, command in others.items():
        print(show(task, least_costs([command])[0]), flush=True)
    if shutil.which("go"):
        [cost] = least_costs([["go", "tool", "pprof", "-top", exported]], runs=1)
        print(show("go tool pprof -top, on that export", cost))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2], scratch)
