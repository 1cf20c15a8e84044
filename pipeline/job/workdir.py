"""The files of a workdir: written whole or not at all, and removed only if irmie wrote them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kb.atomic import UNFINISHED, atomically, remove
from kb.errors import IrmieError
from kb.runs import RunRecord
from kb.store import DATABASE, read_runs
from pipeline.job.checksums import CHECKSUMS, changed_files, write_checksums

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
        written = sorted(scratch.iterdir())
        write_checksums(scratch, [*written, *(token_files(scratch) if (scratch / _TOKEN_FILES).exists() else [])])
        (scratch / _LISTING).write_text("\n".join(file.name for file in written), encoding="utf-8")
        if target.exists():  # a damaged result, or what an earlier prune left: files that are not ours
            for old in target.iterdir():
                if (scratch / old.name).exists():
                    old.unlink()
                else:
                    old.rename(scratch / old.name)


def is_finished(folder: Path) -> bool:
    """Whether a stage's result is there, and as it was written."""
    return not changed_files(folder)


def is_damaged(folder: Path) -> bool:
    """Whether a file is known to have changed. The models of release 0.1.0 have no checksums."""
    return any(file.name != CHECKSUMS for file in changed_files(folder))


def discard_damaged_tokens(cache: Path) -> None:
    """Token files outlive the stage that made them, and annotation trusts any that it finds."""
    changed = {file.name for folder in cache.glob("tokens-*/") for file in changed_files(folder)}
    for file in cache.glob("tokens-*.parquet"):
        if _OURS.fullmatch(file.name) and (file.name in changed or _is_cut_short(file)):
            file.unlink()


def _is_cut_short(parquet: Path) -> bool:
    """For those of a run that was killed before it wrote their checksums."""
    with parquet.open("rb") as file:
        file.seek(max(parquet.stat().st_size - 4, 0))
        return file.read() != b"PAR1"


def list_token_files(files: list[Path], folder: Path) -> None:
    """Note in a stage's folder which of the token files beside it belong to its shards."""
    (folder / _TOKEN_FILES).write_text("\n".join(file.name for file in files), encoding="utf-8")


def token_files(folder: Path) -> list[Path]:
    return [folder.with_name(name) for name in (folder / _TOKEN_FILES).read_text(encoding="utf-8").splitlines()]


def used_files(workdir: Path, run: RunRecord) -> list[Path]:
    return [workdir / name for name in (*run["files"]["stages"].values(), *run["files"]["tokens"])]


def prune(workdir: Path, keep: Iterable[Path] = ()) -> None:
    """Remove the intermediate files that none of the runs in kb.sqlite uses."""
    keep = {*keep, *(path for run in read_runs(workdir / DATABASE) for path in used_files(workdir, run))}
    # Folders go first, so that a kill never leaves a finished stage whose token files are gone.
    for path in sorted([*(workdir / CACHE).iterdir(), *(workdir / MODELS).iterdir()], key=Path.is_file):
        if UNFINISHED.fullmatch(path.name):
            remove(path)
        elif _OURS.fullmatch(path.name) and path not in keep:
            if path.is_file():
                path.unlink()
            elif (path / _LISTING).exists():
                ours = {CHECKSUMS, _LISTING, *(path / _LISTING).read_text("utf-8", "replace").splitlines()}
                for file in sorted(path.iterdir()):
                    if file.name in ours:
                        file.unlink()
                with suppress(OSError):
                    path.rmdir()
