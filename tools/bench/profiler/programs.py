"""What `cofactor record` costs a Factor program, and how right it is. Usage: programs.py COFACTOR FLOOR"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TRUTH = HERE.parents[2] / "tests/profiler/vm/truth"
ROUNDS = 11
SHARES = {
    "split": {"sixty": 60, "thirty": 30, "ten": 10},
    "inlined": {"heavy": 75, "light": 25},
    "leaves": {"slow": 90, "quick": 10},
    "tails": {"long-run": 80, "short-run": 20},
}
COFACTOR, FLOOR = (os.path.abspath(path) for path in sys.argv[1:3])


@dataclass
class Cost:
    wall: float
    cpu: float  # Of every thread, the profiler's too.


def run(*arguments: str | Path, **environment: str) -> Cost:
    start = time.perf_counter()
    process = os.posix_spawn(COFACTOR, [COFACTOR, *arguments], {**os.environ, **environment},
                             file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
    _, status, usage = os.wait4(process, 0)
    if status != 0:
        sys.exit(f"cofactor {arguments} failed")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime)


def report(*flags: str) -> dict[str, Any]:
    return json.loads(subprocess.check_output([COFACTOR, "report", "--json", *flags]))


def slowdown(costs: list[Cost], plain: list[Cost]) -> str:
    medians = (
        statistics.median(getattr(a, clock) / getattr(b, clock) for a, b in zip(costs, plain))
        for clock in ("cpu", "wall")
    )
    return "".join(f"{100 * (ratio - 1):+12.1f}" for ratio in medians)


def measure_slowdown() -> None:
    print(f"Slowdown in % at 1,000 Hz, median of {ROUNDS} rounds, from start to exit")
    print(f"{'':10}{'floor CPU':>12}{'floor wall':>12}{'record CPU':>12}{'record wall':>12}")
    for name in ("split", "deep"):
        program = TRUTH / f"{name}.factor"
        rounds = [(run(program), run(program, LD_PRELOAD=FLOOR), run("record", program)) for _ in range(ROUNDS)]
        plain, floor, recorded = map(list, zip(*rounds))
        print(f"{name:10}{slowdown(floor, plain)}{slowdown(recorded, plain)}")


def measure_shares() -> None:
    print("\nShares in % of CPU time at 10,000 Hz, with the truth in brackets")
    for name, truth in SHARES.items():
        run("record", "--rate", "10000", "--clock", "cpu", TRUTH / f"{name}.factor")
        flat = report("--flat")
        times = {row["name"]: row["total"] for row in flat["words"] if row["name"] in truth}
        shares = (f"{100 * times[word] / sum(times.values()):.1f} ({truth[word]})" for word in truth)
        print(f"{name:10}{flat['profile']['samples']:7,} samples   {'  '.join(shares)}")


def measure_files() -> None:
    print(f"\n{'split':10}{'samples':>9}{'a CPU s':>9}{'bytes each':>12}{'% of the OS clock':>19}")
    for rate, clock in ((1000, "wall"), (1000, "cpu"), (10_000, "cpu")):
        cost = run("record", "--rate", str(rate), "--clock", clock, TRUTH / "split.factor")
        summary = report()
        samples, size = summary["profile"]["samples"], os.path.getsize("profile.cprof")
        share = summary["total"] / 1e7 / getattr(cost, clock)
        print(f"{rate:5} {clock:4}{samples:9,}{samples / cost.cpu:9,.0f}{size / samples:12.1f}{share:19.1f}")


def peak_megabytes_after(process: int, cpu_seconds: float) -> float:
    def used() -> float:
        return int(Path(f"/proc/{process}/schedstat").read_text().split()[0]) / 1e9

    while used() < cpu_seconds:
        time.sleep(0.1)
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def measure_memory() -> None:
    with subprocess.Popen([COFACTOR, "record", "--rate", "10000", HERE / "varied.factor"]) as process:
        early, late = (peak_megabytes_after(process.pid, seconds) for seconds in (4, 40))
        process.terminate()
    print(f"\nPeak memory of varied.factor at 10,000 Hz: {early:.1f} MB after 4 s, {late:.1f} MB after 40 s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for measure in (measure_slowdown, measure_shares, measure_files, measure_memory):
            measure()
