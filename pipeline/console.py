"""Messages, progress bars and tables for the terminal."""

import os
import re
import sys
from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def progress(description: str, **options: Any) -> tqdm:
    """A bar that shows only on a terminal, and only for work that lasts."""
    return tqdm(desc=description, delay=1, leave=False, disable=None, **options)


def say(*lines: str) -> None:
    """Print to any standard output: one that lacks some letters, or one that its reader has closed, as `head` does."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again on exit


def printable(text: str) -> str:
    """The user's text, without the characters that would command a terminal."""
    return _CONTROL.sub(" ", text)


def table(header: Sequence[str], rows: Sequence[Sequence[object]], digits: int = 2) -> str:
    """Aligned columns: numbers to the right, text to the left."""

    def cell(value: object) -> str:
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:.{digits}f}"
        return printable("" if value is None else str(value))

    cells = [list(header), *([cell(value) for value in row] for row in rows)]
    columns = range(len(header))
    widths = [max(len(row[column]) for row in cells) for column in columns]
    right = [any(isinstance(row[column], int | float) for row in rows) for column in columns]
    lines = ("  ".join((row[c].rjust if right[c] else row[c].ljust)(widths[c]) for c in columns) for row in cells)
    return "\n".join(f"  {line}".rstrip() for line in lines)
