"""Trains ResNet-18 on random images and prints, as JSON, its median step time.

With the argument "torch" it runs under torch.profiler, and also prints each kernel's count.
"""

import collections
import json
import statistics
import sys
import time

import torch
from torch.profiler import ProfilerActivity, profile
from torchvision.models import resnet18

BATCH = 32
WARM_UP_STEPS = 10
TIMED_STEPS = 60


def train() -> float:
    torch.manual_seed(0)
    model = resnet18().cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    images = torch.randn(BATCH, 3, 224, 224, device="cuda")
    classes = torch.randint(1000, (BATCH,), device="cuda")
    seconds = []
    for _ in range(WARM_UP_STEPS + TIMED_STEPS):
        start = time.perf_counter()
        optimizer.zero_grad()
        with torch.cuda.nvtx.range("forward"), torch.autocast("cuda", torch.bfloat16):
            loss = torch.nn.functional.cross_entropy(model(images), classes)
        loss.backward()
        optimizer.step()
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[WARM_UP_STEPS:])


def train_under_torch_profiler() -> dict[str, object]:
    with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA], with_stack=True) as run:
        step_seconds = train()
    kernels = collections.Counter(
        event.name()
        for event in run.profiler.kineto_results.events()
        if event.device_type() == torch.autograd.DeviceType.CUDA
        and not event.is_user_annotation()
        and not event.name().startswith(("Memcpy", "Memset"))
    )
    return {"step_seconds": step_seconds, "kernels": kernels}


if __name__ == "__main__":
    under_torch = sys.argv[1:] == ["torch"]
    print(json.dumps(train_under_torch_profiler() if under_torch else {"step_seconds": train()}))
