"""NVIDIA's driver, and whether torch can use it. Asking torch itself would take seconds."""

import ctypes
import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_LEAST_DRIVER = {12: 525, 13: 580}
"""By CUDA's major version."""


@cache
def driver_cuda() -> int:
    """The latest major version of CUDA that the driver runs. 0 without a driver."""
    version = ctypes.c_int()
    try:
        ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    except OSError:
        return 0
    return version.value // 1000


@cache
def torch_cuda() -> int | None:
    """The major version of CUDA that torch was built for. 0 for a CPU build, and None without torch."""
    if not (spec := find_spec("torch")) or not spec.origin:
        return None
    version = runpy.run_path(str(Path(spec.origin).with_name("version.py"))).get("cuda")
    return int(version.partition(".")[0]) if version else 0


def gpu_trouble() -> str:
    """Why a host that has a driver and torch is left with its CPU. Empty if nothing is known against it."""
    if not (driver := driver_cuda()) or (needed := torch_cuda()) is None or 0 < needed <= driver:
        return ""
    if not needed:
        return "the GPU is not used, since torch is a CPU build: install one with CUDA"
    advice = f"driver {_LEAST_DRIVER[needed]} or later" if needed in _LEAST_DRIVER else "a later driver"
    return (
        f"the GPU is not used, since torch needs CUDA {needed} and the driver has {driver}: "
        f"install {advice}, or a torch for CUDA {driver}"
    )
