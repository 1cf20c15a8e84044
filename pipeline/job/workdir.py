"""The files of a workdir: written whole or not at all, and removed only if irmie wrote them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kb.atomic import UNFINISHED, atomically, remove
from kb.errors import IrmieError

CACHE, MODELS = "cache", "models"
_LISTING, _TOKEN_FILES = ".written", "tokens.txt"
_OURS = re.compile(r"[a-z]+-[0-9a-f]{32}(\.parquet)?")


@contextmanager
def locked(workdir: Path) -> Iterator[None]:
    """Hold the workdir. The system frees it if the run is killed."""
    with explained(workdir):
        for folder in (CACHE, MODELS):
            (workdir / folder).mkdir(parents=True, exist_ok=True)
        held = FileLock(workdir / CACHE / "irmie.lock", thread_local=False)
        try:
            held.acquire(timeout=0)
        except Timeout:
            raise IrmieError("another run is using this workdir", "Wait for it, or choose another.", workdir) from None
    try:
        yield
    finally:
        held.release()


@contextmanager
def explained(place: object) -> Iterator[None]:
    """Give the system's failures, a full disk above all, the form of the user's."""
    try:
        yield
    except OSError as error:
        remedy = "Check the path, its permissions and the free space, then run again: finished stages are kept."
        raise IrmieError(error.strerror or str(error), remedy, error.filename or place) from error
    except MemoryError as error:
        raise IrmieError("the memory ran out", "Free some, or lower --processes, then run again.", place) from error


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


def list_token_files(files: list[Path], folder: Path) -> None:
    """Note in a stage's folder which of the token files beside it belong to its shards."""
    (folder / _TOKEN_FILES).write_text("\n".join(file.name for file in files), encoding="utf-8")


def token_files(folder: Path) -> list[Path]:
    return [folder.with_name(name) for name in (folder / _TOKEN_FILES).read_text(encoding="utf-8").splitlines()]


def prune(workdir: Path, keep: Collection[Path]) -> None:
    # Folders go first, so that a kill never leaves a finished stage whose token files are gone.
    for path in sorted([*(workdir / CACHE).iterdir(), *(workdir / MODELS).iterdir()], key=Path.is_file):
        if UNFINISHED.fullmatch(path.name):
            remove(path)
        elif _OURS.fullmatch(path.name) and path not in keep:
            if path.is_file():
                path.unlink()
            elif is_finished(path):
                for name in [_LISTING, *(path / _LISTING).read_text(encoding="utf-8").splitlines()]:
                    (path / name).unlink(missing_ok=True)
                with suppress(OSError):
                    path.rmdir()
