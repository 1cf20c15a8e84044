"""The files of a workdir: written whole or not at all, and removed only if irmie wrote them."""

from __future__ import annotations

import os
import re
import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from kb.errors import IrmieError

CACHE, MODELS, EVALUATION = "cache", "models", "evaluation"
_LISTING = ".written"
_OURS = re.compile(r"[a-z]+-[0-9a-f]{32}(\.parquet)?")
_UNFINISHED = re.compile(r".*\.[0-9a-f]{32}\.unfinished")


def lock(workdir: Path) -> BaseFileLock:
    """Take the workdir for this run. The system frees it if the run is killed."""
    for folder in (CACHE, MODELS):
        (workdir / folder).mkdir(parents=True, exist_ok=True)
    held = FileLock(workdir / CACHE / "irmie.lock", thread_local=False)
    try:
        held.acquire(timeout=0)
    except Timeout:
        raise IrmieError("another run is using this workdir", "Wait for it, or choose another.", workdir) from None
    return held


@contextmanager
def _beside(target: Path) -> Iterator[Path]:
    scratch = target.with_name(f"{target.name}.{uuid.uuid4().hex}.unfinished")
    try:
        yield scratch
    finally:
        _remove_unfinished(scratch)


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """A path to write to, which becomes `target` if the block ends well."""
    with _beside(target) as scratch:
        yield scratch
        scratch.replace(target)


@contextmanager
def scratch_folder(workdir: Path) -> Iterator[Path]:
    """In the workdir, because a cluster's workers see nothing else."""
    with _beside(workdir / CACHE / "scratch") as scratch:
        scratch.mkdir()
        yield scratch


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    with atomically(target) as scratch:
        scratch.mkdir()
        yield scratch
        (scratch / _LISTING).write_text("\n".join(os.listdir(scratch)), encoding="utf-8")  # noqa: PTH208
        if target.exists():  # what an earlier prune left: files that are not ours
            for stray in target.iterdir():
                stray.rename(scratch / stray.name)


def is_finished(folder: Path) -> bool:
    return (folder / _LISTING).exists()


def prune(workdir: Path, keep: Collection[Path]) -> None:
    # Folders go first, so that a kill never leaves a finished stage whose token files are gone.
    for path in sorted([*(workdir / CACHE).iterdir(), *(workdir / MODELS).iterdir()], key=Path.is_file):
        if _UNFINISHED.fullmatch(path.name):
            _remove_unfinished(path)
        elif _OURS.fullmatch(path.name) and path not in keep:
            if path.is_file():
                path.unlink()
            elif is_finished(path):
                for name in [_LISTING, *(path / _LISTING).read_text(encoding="utf-8").splitlines()]:
                    (path / name).unlink(missing_ok=True)
                with suppress(OSError):
                    path.rmdir()


def _remove_unfinished(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
