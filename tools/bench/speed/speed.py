"""Times the programs beside LuaJIT and Factor. Usage: speed.py COFACTOR [PROGRAM...]

Set FACTOR to a Factor binary to measure it; otherwise its times are estimated from factor.tsv.
"""

import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

RUNS = 5
HERE = Path(__file__).parent


@dataclass
class Cost:
    seconds: float
    megabytes: float


@dataclass
class Row:
    name: str
    ours: Cost
    lua: Cost | None
    factor: Cost | None


def run_once(command: list[str], expected: str | None) -> Cost:
    """The whole process's CPU time, which other load disturbs less than the wall clock's."""
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert process.stdout is not None
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0 or expected not in (None, output):
        sys.exit(f"{' '.join(command)} failed, or printed the wrong result:\n{output}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def best_costs(commands: dict[str, list[str]], expected: str | None = None) -> dict[str, Cost]:
    """The commands take turns, so that a slow spell of the machine meets them all."""
    runs = [{name: run_once(line, expected) for name, line in commands.items()} for _ in range(RUNS)]
    return {name: min((run[name] for run in runs), key=lambda c: c.seconds) for name in commands}


def compile_c(source: Path, directory: Path, *flags: str) -> str:
    binary = directory / source.stem
    subprocess.run(["cc", *flags, str(source), "-o", str(binary)], check=True)
    return str(binary)


def recorded_factor_costs(yardstick_seconds: float) -> dict[str, Cost]:
    lines = [line for line in (HERE / "factor.tsv").read_text().splitlines() if line[0] != "#"]
    return {
        row["program"]: Cost(float(row["yardsticks"]) * yardstick_seconds, float(row["peak_mb"]))
        for row in csv.DictReader(lines, delimiter="\t")
    }


def measure(cofactor: str, program: Path, estimates: dict[str, Cost]) -> Row:
    commands = {"ours": [cofactor, str(program)]}
    twin = HERE / "lua" / f"{program.stem}.lua"
    if twin.exists() and shutil.which("luajit"):
        commands["lua"] = ["luajit", str(twin)]
    if factor := os.environ.get("FACTOR"):
        commands["factor"] = [factor, str(program)]
    costs = best_costs(commands, program.with_suffix(".out").read_text())
    factor_cost = costs.get("factor", estimates.get(program.stem))
    return Row(program.stem, costs["ours"], costs.get("lua"), factor_cost)


def print_row(row: Row) -> None:
    text = f"{row.name:12}{row.ours.seconds * 1e3:8.0f}{row.ours.megabytes:6.0f}"
    if row.lua:
        text += f"{row.lua.seconds * 1e3:11.0f}{row.ours.seconds / row.lua.seconds:10.2f}"
    if row.factor:
        text = text.ljust(47) + f"{row.factor.seconds * 1e3:11.0f}{row.factor.megabytes:6.0f}"
        text += f"{row.factor.seconds / row.ours.seconds:9.1f}"
    print(text, flush=True)


def print_means(title: str, rows: list[Row]) -> None:
    lua = [row.ours.seconds / row.lua.seconds for row in rows if row.lua]
    factor = [row.factor.seconds / row.ours.seconds for row in rows if row.factor]
    parts = [f"{statistics.geometric_mean(lua):.2f} of LuaJIT's time"] if lua else []
    if factor:
        parts.append(f"{statistics.geometric_mean(factor):.1f} times Factor's speed")
    if parts:
        print(f"Geometric mean, {title}: {', '.join(parts)}")


def printed_number(*command: str) -> float:
    return float(subprocess.run(command, check=True, capture_output=True, text=True).stdout)


def print_probes(cofactor: str, directory: Path) -> None:
    collector = str(HERE / "probes" / "collector.factor")
    small, large = (
        min(printed_number(cofactor, collector, str(records)) for _ in range(RUNS)) / 1e6
        for records in (500_000, 5_000_000)
    )
    print(f"GC time: {small:.0f} ms for 500,000 live records, {large / small:.1f} times that for ten times as many")

    calls = 50_000_000
    in_c = printed_number(compile_c(HERE / "probes" / "c_call.c", directory, "-O1", "-fno-builtin"))
    ours = printed_number(cofactor, str(HERE / "probes" / "c_call.factor"))
    print(f"A C call: {ours / calls:.1f} ns, and {in_c / calls:.1f} ns from C")


def main(cofactor: str, names: list[str]) -> None:
    programs = sorted((HERE / "programs").glob("*.factor"))
    with tempfile.TemporaryDirectory() as directory:
        yardstick = compile_c(HERE / "yardstick.c", Path(directory), "-O1")
        seconds = best_costs({"yardstick": [yardstick]})["yardstick"].seconds
        estimates = recorded_factor_costs(seconds)
        print(f"CPU time with start-up and compiling, best of {RUNS}. The yardstick took {seconds * 1e3:.0f} ms.")
        if not os.environ.get("FACTOR"):
            print("Factor's figures are ESTIMATED from factor.tsv and the yardstick, for main alone.")
        print(f"{'':12}{'ms':>8}{'MB':>6}{'LuaJIT ms':>11}{'ours/Lua':>10}{'Factor ms':>11}{'MB':>6}{'speed-up':>9}")
        rows = []
        for program in programs:
            if not names or program.stem in names:
                rows.append(measure(cofactor, program, estimates))
                print_row(rows[-1])
        print_means("programs in factor.tsv", [row for row in rows if row.name in estimates])
        print_means("the others", [row for row in rows if row.name not in estimates])
        if not names:
            print_probes(cofactor, Path(directory))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
