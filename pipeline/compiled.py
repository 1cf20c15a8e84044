"""Compile an inner loop with numba, and keep the machine code for exactly as long as it is right.

numba's own cache watches only the file that defines a function, so it misses a change to a function or a constant
that the file imports. Here the cache's folder is named by a digest of all of those.
"""

import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.extending import register_jitable
from platformdirs import user_cache_path

from pipeline.code_digest import code_digest, digest, module_code

_CONFIG: Any = numba.config  # it makes its attributes at run time


def compiled[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """Like `numba.njit(cache=True, **options)`. With no folder to write to, each process compiles for itself."""

    def compile_(function: Function) -> Function:
        folder = _cache_folder(function.__module__)
        usual, _CONFIG.CACHE_DIR = _CONFIG.CACHE_DIR, folder
        try:
            return cast(Function, numba.njit(cache=bool(folder), **options)(function))
        finally:
            _CONFIG.CACHE_DIR = usual

    return compile_


def subroutine[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """For a function that compiled loops call, and that makes no array or list. Called from Python, it stays Python.

    It counts no references to its arrays, which in a short function takes longer than the work. And it is compiled
    once, where `compiled` would make a version for each constant argument.
    """
    return cast(Callable[[Function], Function], register_jitable(_nrt=False, **options))


@cache
def _cache_folder(module: str) -> str:
    """Under NUMBA_CACHE_DIR, beside the package or in the user's cache folder: the first that can be written to."""
    version = digest(code_digest(module_code(module)), numba.__version__, _CONFIG.BOUNDSCHECK)
    places = [_CONFIG.CACHE_DIR, Path(__file__).with_name("__pycache__"), user_cache_path("irmie")]
    for place in filter(None, places):
        folder = Path(place, "compiled", version)
        if folder.parts[0] != "~" and _is_writable(folder):  # "~" is left where the user has no home
            return str(folder)
    return ""


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
