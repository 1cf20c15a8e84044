"""The objects of a JSON Lines file, or of a JSON array."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.columns import Columns, Record
from kb.readers.files import BAD_BYTES, BLOCK, SAVE_AS_UTF8, UNDECODED, TextFile, suffix

_REMEDY = "Write one JSON object a line."
_BETWEEN = re.compile(r"[\s,\[\]]*")
_DECODER = json.JSONDecoder(strict=False)


def is_json(file: TextFile) -> bool:
    """The field's data sets often hold JSON in a .txt file."""
    return suffix(file.path) in (".json", ".jsonl", ".ndjson") or bool(re.match(r'\s*(\[\s*)?\{\s*"', file.sample))


def json_records(file: TextFile) -> Iterator[Record | IrmieError]:
    """Each object with its line number, or in an array with its place, counted from 1."""
    spread = re.match(r"\s*(\[\s*[{\]]|\{\s*\n\s*\"[^\n]*\n(?!\{))", file.sample)
    for item in _spread_values(file) if spread else _line_values(file):
        if isinstance(item, IrmieError) or isinstance(item[1], dict):
            yield item
        else:
            yield IrmieError("this is not a JSON object", _REMEDY, file.path, item[0])


def _line_values(file: TextFile) -> Iterator[tuple[int, Any] | IrmieError]:
    for number, line in enumerate(file.lines(), 1):
        if isinstance(line, IrmieError):
            yield line
        elif not line.isspace():
            try:
                yield number, _DECODER.decode(line.lstrip("\ufeff"))
            except (ValueError, RecursionError) as error:
                yield IrmieError(f"broken JSON: {getattr(error, 'msg', error)}", _REMEDY, file.path, number)


def _spread_values(file: TextFile) -> Iterator[tuple[int, Any]]:
    """Values that are not one to a line, decoded from a buffer that grows until the next one fits."""
    buffer, at, number, line = "", 0, 0, 1
    while True:
        at = _BETWEEN.match(buffer, at).end()  # type: ignore[union-attr]
        try:
            value, at = _DECODER.raw_decode(buffer, at)
        except json.JSONDecodeError as error:
            pending = len(buffer) - at
            more = file.stream.read(max(BLOCK, pending)) if pending <= limits.LINE_CHARACTERS else ""
            if not more and not pending:
                return
            if not more:
                cause = f"item {number + 1} is broken JSON or over {limits.LINE_CHARACTERS:,} characters: {error.msg}"
                raise IrmieError(cause, _REMEDY, file.path, line + error.lineno - 1) from error
            if UNDECODED.search(more):
                raise IrmieError(f"it has {BAD_BYTES}", SAVE_AS_UTF8, file.path) from error
            buffer, at, line = buffer[at:] + more, 0, line + buffer.count("\n", 0, at)
        else:
            number += 1
            yield number, value


class Renamer:
    """Gives an object's values our column names. Objects in one file may differ in their keys."""

    def __init__(self, columns: Columns, source: object) -> None:
        self.columns, self.source = columns, source
        self._locate = lru_cache(256)(lambda keys: columns.locate(keys, source, None))

    def __call__(self, line: int, row: dict[str, Any]) -> dict[str, Any]:
        keys = tuple(row)
        try:
            return {ours: row[keys[at]] for ours, at in self._locate(keys).items()}
        except IrmieError as error:
            remedy = f"Give each object the keys {', '.join(self.columns.required)}, or map them with --columns."
            raise type(error)(error.cause.replace("column", "key", 1), remedy, self.source, line) from None
