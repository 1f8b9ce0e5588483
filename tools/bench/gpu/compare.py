#!/usr/bin/env python3
"""Times the GPU words beside PyTorch and CuPy, on one GPU in one run.

Usage: compare.py COFACTOR
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

try:
    import cupy
    import torch
except ImportError as missing:
    print(f"Skipped: this needs a GPU, PyTorch and CuPy ({missing})")
    sys.exit()

Work = Callable[[], object]
Times = dict[str, float]

RUNS = 20
SMALL_OPERATIONS = 1000
POINTS, FEATURES, CLUSTERS = 300_000, 408, 5000


def milliseconds(work: Work, synchronize: Work) -> float:
    """The median of RUNS, after two to warm up."""
    times = []
    for _ in range(RUNS + 2):
        start = time.perf_counter()
        work()
        synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[2:])


def array_times(peer: ModuleType, uniform: Callable[..., Any], synchronize: Work) -> Times:
    a, b = uniform(2**28), uniform(2**28)
    square, other = a.reshape(2**14, 2**14), b.reshape(2**14, 2**14)
    row, turned = other[0], other.T
    half_a, half_b = peer.asarray(a, dtype=peer.float16), peer.asarray(b, dtype=peer.float16)
    doubles = peer.asarray(a, dtype=peer.float64)
    cube, small = uniform(2000, 30, 400), uniform(32)

    def small_operations() -> None:
        for _ in range(SMALL_OPERATIONS):
            _ = small + small

    work: dict[str, Work] = {
        "add": lambda: a + b,
        "add-float16": lambda: half_a + half_b,
        "add-row": lambda: square + row,
        "add-transposed": lambda: square + turned,
        "scale": lambda: a * 0.5,
        "exp": lambda: peer.exp(a),
        "less": lambda: a < b,
        "sum": a.sum,
        "sum-float16": half_a.sum,
        "sum-float64": doubles.sum,
        "maximum": a.max,
        "scan": lambda: a.cumsum(0),
        "scan-float64": lambda: doubles.cumsum(0),
    }
    for axis in range(3):
        work[f"sum-{axis}"] = lambda axis=axis: cube.sum(axis)
        work[f"scan-{axis}"] = lambda axis=axis: cube.cumsum(axis)
    times = {name: milliseconds(step, synchronize) for name, step in work.items()}
    times["small"] = milliseconds(small_operations, synchronize) / SMALL_OPERATIONS
    return times


def torch_lloyd_step(tf32: bool) -> float:
    torch.backends.cuda.matmul.allow_tf32 = tf32
    points = torch.rand(POINTS, FEATURES, device="cuda")
    centroids = points[:CLUSTERS].clone()

    def step() -> torch.Tensor:
        scores = torch.addmm((centroids * centroids).sum(1), points, centroids.T, alpha=-2)
        labels = scores.argmin(1)
        sums = torch.zeros_like(centroids).index_add_(0, labels, points)
        return sums / torch.bincount(labels, minlength=CLUSTERS).clamp(min=1)[:, None]

    return milliseconds(step, torch.cuda.synchronize)


def our_times(cofactor: str) -> Times:
    script = Path(__file__).with_name("arrays.factor")
    output = subprocess.check_output([cofactor, script], text=True)
    return {name: float(value) for name, value in map(str.split, output.splitlines())}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    ours = our_times(sys.argv[1])
    pytorch = array_times(
        torch, lambda *shape: torch.rand(*shape, device="cuda"), torch.cuda.synchronize
    )
    pytorch["lloyd"] = torch_lloyd_step(tf32=False)
    pytorch["lloyd-tf32"] = torch_lloyd_step(tf32=True)
    in_cupy = array_times(
        cupy,
        lambda *shape: cupy.random.rand(*shape, dtype=cupy.float32),
        cupy.cuda.get_current_stream().synchronize,
    )
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CuPy {cupy.__version__}")
    print(f"{'milliseconds':<20}{'Cofactor':>10}{'PyTorch':>10}{'CuPy':>10}{'speed-up':>10}")
    for name in ours | pytorch:
        row = [times.get(name) for times in (ours, pytorch, in_cupy)]
        peers = [value for value in row[1:] if value]
        row.append(min(peers) / row[0] if peers and row[0] else None)
        print(f"{name:<20}" + "".join(f"{value:>10.4g}" if value else " " * 10 for value in row))


if __name__ == "__main__":
    main()
