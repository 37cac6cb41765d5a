"""The decorator that compiles kernels, and the folder in which they are kept between runs."""

import gc
import math
import os
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import ParamSpec, TypeVar

import numba
from numba.core.compiler_lock import global_compiler_lock
from platformdirs import user_cache_path

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# Without reference counting (_nrt) a kernel cannot allocate, but it compiles sooner,
# and threads that share an array do not fight over its counter.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_DECORATING = threading.Lock()
compiling_since = math.inf  # so that the window can say why it is waiting


@cache
def _cache_folder() -> str | None:
    """A writable folder named after the kernels' source, or None if there is nowhere to write.

    numba notices a change to a kernel's own file but not to the files of the kernels that it
    calls, so after an upgrade its usual cache could run old code.
    """
    sources = sorted(Path(__file__).parents[1].glob("*/kernels/*.py"))
    fingerprint = zlib.crc32(b"".join(source.read_bytes() for source in sources))
    folder = Path(numba.config.CACHE_DIR or user_cache_path("secateur")) / f"kernels-{fingerprint:08x}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Not a TemporaryFile, which on Windows retries almost for ever where it may not write.
        probe = folder / f"probe-{os.getpid()}"
        probe.write_bytes(b"")
        probe.unlink(missing_ok=True)
    except OSError:
        return None
    return str(folder)


def cache_is_empty() -> bool:
    """False too if there is nowhere to keep one."""
    folder = _cache_folder()
    return folder is not None and not any(Path(folder).rglob("*.nbi"))


@contextmanager
def _configured(**settings: object) -> Iterator[None]:
    """numba has these only as global settings. The program that imported us gets its own back."""
    before = {name: getattr(numba.config, name) for name in settings}
    vars(numba.config).update(settings)
    try:
        yield
    finally:
        vars(numba.config).update(before)


@contextmanager
def _compiling() -> Iterator[None]:
    """Compiling makes millions of objects. Each sweep over them is wasted, and stalls the window."""
    global compiling_since
    was_collecting, compiling_since = gc.isenabled(), time.monotonic()
    gc.disable()
    try:
        yield
    finally:
        compiling_since = math.inf
        if was_collecting:
            gc.enable()


def kernel(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Compile on first use, for calls from Python. The kernel runs without the interpreter lock."""
    folder = _cache_folder()
    with _DECORATING, _configured(CACHE_DIR=folder or ""):
        dispatcher = numba.njit(cache=folder is not None, **_OPTIONS)(function)
    # These scalar loops run as fast at the first level of optimisation, and compile in half the time.
    lightly = _configured(OPT=type(numba.config.OPT)(1), LOOP_VECTORIZE=0)
    dispatcher.compile = global_compiler_lock(lightly(_compiling()(dispatcher.compile)))
    return dispatcher


def subroutine(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Compile for calls from other kernels only, which saves building a Python entry point."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def vectorised(*freedoms: str) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """A subroutine whose loops use vector instructions, given these of LLVM's fast-math flags."""

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        dispatcher = numba.njit(no_cpython_wrapper=True, fastmath=set(freedoms), **_OPTIONS)(function)
        dispatcher.compile = _configured(OPT=type(numba.config.OPT)(2), LOOP_VECTORIZE=1)(dispatcher.compile)
        return dispatcher

    return decorate


def inlined(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """A subroutine that is copied into its callers, since passing its arrays would outlast its work."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
