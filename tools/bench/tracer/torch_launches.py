"""Times PyTorch's smallest GPU operation, 30 calls deep, around torch.profiler with stacks."""

import os
import statistics
import sys
import time

import torch
from torch.profiler import ProfilerActivity, profile

BATCHES = 40
LAUNCHES = 500


def measure(tensor: torch.Tensor, depth: int = 30) -> float:
    if depth > 0:
        return measure(tensor, depth - 1)
    batches = []
    for _ in range(BATCHES):
        start = time.perf_counter_ns()
        for _ in range(LAUNCHES):
            tensor.neg_()
        batches.append((time.perf_counter_ns() - start) / LAUNCHES)
        torch.cuda.synchronize()
    return statistics.median(batches)


def main(trace_path: str) -> None:
    tensor = torch.ones(1, device="cuda")
    measure(tensor)
    print("before", measure(tensor))
    with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA], with_stack=True) as run:
        print("profiled", measure(tensor))
    print("after", measure(tensor))
    run.export_chrome_trace(trace_path)
    print("bytes", os.path.getsize(trace_path) / (BATCHES * LAUNCHES))


if __name__ == "__main__":
    main(sys.argv[1])
