"""Take over an earlier result, where a stage's inputs have changed but the parts that its long work reads have not.

A new fact between known entities changes the KB, and so every later stage's digest. But it mostly leaves the lexicon,
the mentions and the training candidates as they were.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

from pipeline.code_digest import digest
from pipeline.job.checksums import listed_files
from pipeline.job.workdir import is_finished

_READ = "read.txt"


def reuse_or_make(out: Path, read: tuple[object, ...], make: Callable[[], None]) -> None:
    """Have `make` write its files into `out`, or copy them from a sound folder beside it that had the same `read`.

    `read` must hold a version of all that `make` depends on, the stage's `code_version` among it.
    """
    key = digest(*read)
    earlier = (note.parent for note in out.parent.glob(f"*/{_READ}") if note.read_bytes() == key.encode())
    if twin := next(filter(is_finished, earlier), None):
        for file in listed_files(twin):
            shutil.copyfile(file, out / file.name)
    else:
        make()
        (out / _READ).write_text(key, encoding="utf-8")


def content_version(folder: Path) -> str:
    """Of a folder that `reuse_or_make` has filled. Unlike the folder's name, a copy keeps it."""
    return (folder / _READ).read_text(encoding="utf-8")
