"""Remember what an output file outside the stage graph was made from, to tell later whether it is still current."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from kb.atomic import atomically
from kb.readers.fingerprint import fingerprint
from pipeline.code_digest import digest
from pipeline.job.workdir import CACHE


def write_receipt(workdir: Path, out: Path, made_from: str) -> None:
    receipt = _path(workdir, out)
    receipt.parent.mkdir(parents=True, exist_ok=True)
    with atomically(receipt) as scratch:
        scratch.write_text(digest(made_from, fingerprint(str(out))), encoding="utf-8")


def is_current(workdir: Path, out: Path, made_from: str) -> bool:
    """Whether the file was made from this, and has not been changed since."""
    with suppress(OSError):
        return out.is_file() and _path(workdir, out).read_text("utf-8") == digest(made_from, fingerprint(str(out)))
    return False


def _path(workdir: Path, out: Path) -> Path:
    return workdir / CACHE / "receipts" / digest(str(out.resolve()))
