"""The device and the number format, chosen by what the machine can do."""

import os
import platform
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import torch

from sentishift.errors import SentishiftError

FLOATS = {"fp32": torch.float32, "bf16": torch.bfloat16}
TASKS_A_CORE = 3


def best_device() -> torch.device:
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    usable = [name for name, present in available.items() if present]
    wanted = os.environ.get("SENTISHIFT_DEVICE") or usable[0]
    if wanted not in usable:
        raise SentishiftError(
            f"SENTISHIFT_DEVICE is '{wanted}', but this machine has {', '.join(usable)}. "
            "Set it to one of those, or unset it."
        )
    return torch.device(wanted)


def best_dtype(device: torch.device, precision: str) -> torch.dtype:
    """The floats to compute in. Tuning keeps its weights in fp32 beside them."""
    if precision in FLOATS:
        return FLOATS[precision]
    if _has_native_bf16(device):
        return torch.bfloat16
    return torch.float16 if (device.type, precision) == ("cuda", "fastest") else torch.float32


def runs_int8(device: torch.device, precision: str) -> bool:
    return precision == "fastest" and has_onednn(device)


def has_onednn(device: torch.device) -> bool:
    is_x86 = device.type == "cpu" and platform.machine() in ("x86_64", "AMD64")
    return is_x86 and torch.backends.mkldnn.is_available()


def _has_native_bf16(device: torch.device) -> bool:
    # Emulated bf16 is slower than fp32.
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if device.type == "cpu":
        capabilities = torch.cpu.get_capabilities()
        return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    return False


def limit_kernel_caches() -> None:
    """Before oneDNN first runs: it keeps buffers for each batch shape, and ours seldom repeat."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "16")


@contextmanager
def one_core_each(device: torch.device, tasks: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map`. With enough tasks, cores do better apart than by sharing each small operation."""
    cores = torch.get_num_threads()
    if device.type != "cpu" or cores == 1 or tasks < TASKS_A_CORE * cores:
        yield map
        return
    pool = ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seeds the CPU's generator, which draws all initial weights, and restores the caller's."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield
