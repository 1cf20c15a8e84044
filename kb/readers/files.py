"""Open a file, compressed or not, as bytes or as text, within the size limits."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.sources import list_files

BLOCK = 256 * 1024
UNDECODED = re.compile("[\udc80-\udcff]")
BAD_BYTES = "bytes that do not fit the file's encoding"
SAVE_AS_UTF8 = "Save the file as UTF-8."

_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh[1-9](1AY|\x17rE)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
# JSON is UTF-8 by definition. Left to a guess, one damaged line would garble all the others.
_JSON_LINE = re.compile(rb'^(\xef\xbb\xbf)?[ \[]{0,8}\{\s{0,20}"\w', re.MULTILINE)
_TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx", ".parquet", ".graphml", ".nt", ".ttl", ".nq")
_CLOSE_CALL = 0.8  # of the best guess's confidence


def suffix(path: Path) -> str:
    """The suffix that names the format: `.csv` for `Facts.CSV.gz`."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix


def parts_of(path: Path, suffixes: tuple[str, ...]) -> list[tuple[str, Path]]:
    """The files that together hold one table or graph, as `list_files` gives them. Notes beside them do not matter."""
    files = list_files(path)
    parts = [(name, file) for name, file in files if suffix(file) in suffixes]
    for name, file in files:
        if parts and suffix(file) in _TABLE_SUFFIXES and suffix(file) not in suffixes:
            cause = f"the folder mixes formats: {parts[0][0]} and {name}"
            raise IrmieError(cause, "Give one file, or a folder of only Parquet or only RDF files.", path)
    return parts


def strictly[T](items: Iterable[T | IrmieError]) -> Iterator[T]:
    """Readers yield the faults that they can read past. This stops at the first."""
    for item in items:
        if isinstance(item, IrmieError):
            raise item
        yield item


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in any failure. Format libraries raise all kinds of exception on a damaged one."""
    try:
        yield
    except IrmieError:
        raise
    except MemoryError as error:
        raise IrmieError("there is not enough memory to read it", "Split it, or allow more memory.", path) from error
    except UnicodeError as error:
        raise IrmieError(f"it holds broken characters ({error})", SAVE_AS_UTF8, path) from error
    except Exception as error:
        detail = (str(error).strip() or type(error).__name__).partition("\n")[0][:200]
        remedy = "Check that the file is whole and in the format that its suffix names."
        raise IrmieError(f"cannot be read: {detail}", remedy, path) from error


def check_size(path: Path, unpacked: int, packed: int, limit: float = float("inf")) -> None:
    if unpacked > max(limits.PACKING_FREE_BYTES, limits.PACKING_RATIO * packed):
        cause = f"it unpacks to over {limits.PACKING_RATIO} times its size, the limit against compression bombs"
        raise IrmieError(cause, "If the file is sound, give it uncompressed.", path)
    if unpacked > limit:
        raise IrmieError(f"it is over the limit of {limit / limits.MIB:,.0f} MiB, unpacked", "Split it.", path)


class _Metered(io.RawIOBase):
    """A file's unpacked bytes, refused as soon as they pass a limit."""

    def __init__(self, path: Path, file: io.BufferedReader, limit: float) -> None:
        self.path, self.file, self.limit, self.count = path, file, limit, 0
        start = file.peek(10)
        self.stream = file
        for magic, unpack in _UNPACKERS.items():
            if re.match(magic, start):
                self._try_start(unpack)
                self.stream = unpack(file)

    def _try_start(self, unpack: Callable[[Any], Any]) -> None:
        """Most bombs show in their first bytes, and are refused before any of their rows is parsed."""
        start = self.file.read(limits.PACKING_FREE_BYTES // limits.PACKING_RATIO)
        self.file.seek(0)
        with suppress(EOFError):
            check_size(self.path, unpack(io.BytesIO(start)).seek(limits.PACKING_FREE_BYTES + 1), len(start))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self.stream.readinto(buffer)
        self.count += size
        check_size(self.path, self.count, self.file.tell(), self.limit)
        return size


@contextmanager
def open_bytes(path: Path, limit: float = float("inf")) -> Iterator[io.BufferedReader]:
    with reading(path), path.open("rb") as file:
        size = path.stat().st_size
        check_size(path, size, size, limit)
        yield io.BufferedReader(_Metered(path, file, limit), BLOCK)


def read_whole(path: Path, limit: int = limits.WHOLE_FILE_BYTES) -> io.BytesIO:
    """For formats that need to seek. An Office file is a zip archive, whose members count too."""
    with open_bytes(path, limit) as stream:
        content = io.BytesIO(stream.read())
        if zipfile.is_zipfile(content):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
            check_size(path, unpacked, path.stat().st_size, limit)
    content.seek(0)
    return content


class TextFile(NamedTuple):
    """An open file with its line ends as given. `sample` is its beginning, which `stream` still holds."""

    path: Path
    sample: str
    stream: TextIO

    def lines(self) -> Iterator[str | IrmieError]:
        """One item for each line: the line, or why it cannot be read."""
        readline, limit, number = self.stream.readline, limits.LINE_CHARACTERS, 0
        while line := readline(limit + 1):
            number += 1
            if len(line) > limit:
                while line and line[-1] not in "\r\n":
                    line = readline(BLOCK)
                yield IrmieError(f"the line is over the limit of {limit:,} characters", "Split it.", self.path, number)
            elif not line.isascii() and UNDECODED.search(line):
                yield IrmieError(f"the line has {BAD_BYTES}", SAVE_AS_UTF8, self.path, number)
            else:
                yield line


@contextmanager
def open_text(path: Path, limit: float = float("inf")) -> Iterator[TextFile]:
    with open_bytes(path, limit) as stream:
        start = stream.peek(BLOCK)
        encoding = "utf-8-sig" if _JSON_LINE.search(start) else _encoding(path, start)
        text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
        yield TextFile(path, start.decode(encoding, "replace"), text)


def _encoding(path: Path, start: bytes) -> str:
    """chardet's guess. A few accents fit many encodings about equally, and then Excel's Western one is likeliest."""
    import chardet

    # Plain ASCII, such as LaTeX's ~{, can pass for one of the two encodings of old e-mail.
    guesses = chardet.detect_all(
        start, ignore_threshold=True, compat_names=False, max_bytes=BLOCK, exclude_encodings=("hz", "utf-7")
    )
    close = [guess["encoding"] for guess in guesses if guess["confidence"] >= _CLOSE_CALL * guesses[0]["confidence"]]
    if close[0] is None:
        raise IrmieError("this is a binary file, not text", "Convert it to a format that irmie reads.", path)
    encoding = "cp1252" if "cp1252" in close else close[0]
    return "utf-8" if encoding == "ascii" else encoding
