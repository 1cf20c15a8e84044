"""Remember what a file or table outside the stage graph was made from, to tell later whether it is current."""

from contextlib import suppress
from pathlib import Path

from kb.atomic import atomically
from kb.errors import IrmieError
from kb.readers.fingerprint import fingerprint
from kb.readers.sources import redact
from pipeline.code_digest import digest
from pipeline.job.workdir import CACHE


def write_receipt(workdir: Path, out: Path | str, made_from: str) -> None:
    receipt = _path(workdir, out)
    receipt.parent.mkdir(parents=True, exist_ok=True)
    with atomically(receipt) as scratch:
        scratch.write_text(digest(made_from, fingerprint(str(out))), encoding="utf-8")


def is_current(workdir: Path, out: Path | str, made_from: str) -> bool:
    """Whether the output was made from this, and has not been changed since."""
    with suppress(OSError, IrmieError):  # it, or its receipt, is missing
        return _path(workdir, out).read_text("utf-8") == digest(made_from, fingerprint(str(out)))
    return False


def _path(workdir: Path, out: Path | str) -> Path:
    return workdir / CACHE / "receipts" / digest(str(out.resolve()) if isinstance(out, Path) else redact(out))
