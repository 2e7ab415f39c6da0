"""Hot loops, written once: plain Python until `compile_kernels` is called, numba's machine code after.

A one-off command on a small file never pays for importing numba, and a server compiles before it is ready.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]


_kernels: list[Kernel[Any, Any]] = []
_helpers: list[Callable[..., Any]] = []


class Kernel[**P, R]:
    """Decorates a loop that Python calls."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.plain = self.run = function
        _kernels.append(self)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.run(*args, **kwargs)


def helper[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Decorates a function that kernels call. It may not allocate, which spares it reference counting."""
    _helpers.append(function)
    return function


@cache
def compile_kernels() -> None:
    """From now on each kernel is compiled at its first call, or read from the user's cache folder."""
    import numba
    from numba.extending import register_jitable
    from platformdirs import user_cache_path

    # numba notices a change to a kernel's own file, but not to its helpers' or constants'.
    sources = [
        path
        for part in ("languages", "corpus", "correct/rank")
        for path in sorted(Path(__file__).parent.glob(f"{part}/*.py"))
    ]
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    vars(numba.config)["CACHE_DIR"] = str(user_cache_path("didyoumean") / "kernels" / digest)
    for function in _helpers:
        register_jitable(_nrt=False)(function)
    for kernel in _kernels:
        try:
            kernel.run = numba.njit(cache=True)(kernel.plain)
        except RuntimeError:  # a read-only file system: compile at every start
            kernel.run = numba.njit(kernel.plain)
