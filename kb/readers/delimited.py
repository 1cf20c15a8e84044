"""CSV and TSV as people save them. The header, whose names are known, reveals the separator."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.columns import HEADER_ROWS, Columns, Record, is_blank, likely_header
from kb.readers.files import BLOCK, TextFile, open_text, suffix

if TYPE_CHECKING:
    import pyarrow as pa

_ARROW_BLOCK = 4 * limits.MIB
_SEPARATORS = "\t,;|"
_QUOTED_TSV_CELL = r'"(?<![^\t\r\n]")(?:[^"]|"")*+(?:"(?![^\t\r\n]){})'
_QUOTING = "Put a cell that holds a separator or a quote in double quotes, and double the quotes inside it."


class Layout(NamedTuple):
    separator: str
    quoted: bool
    header_line: int
    header: list[str]
    found: dict[str, int]

    @property
    def holds_terms(self) -> bool:
        """Whether this is SPARQL's TSV, whose cells are written as in Turtle."""
        return self.separator == "\t" and all(name.startswith("?") for name in self.header)


def find_layout(file: TextFile, columns: Columns) -> Layout:
    csv.field_size_limit(limits.LINE_CHARACTERS)
    lines = islice(enumerate(io.StringIO(file.sample, newline=""), 1), HEADER_ROWS)
    options = [
        (number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in lines
        for separator in sorted(_SEPARATORS, key=lambda separator: (separator == "\t") != (suffix(file.path) == ".tsv"))
        if line.strip()
    ]
    if not options:
        raise IrmieError("the file is empty", f"Give it the columns {', '.join(columns.required)}.", file.path)
    fitting = [option for option in options if columns.fits(option[2])]
    number, separator, header = fitting[0] if fitting else _likely_option(options)
    layout = Layout(separator, False, number, header, columns.locate(header, file.path, number))
    return layout._replace(quoted=separator != "\t" or (not layout.holds_terms and _uses_quoting(file.path)))


def _likely_option(options: list[tuple[int, str, list[str]]]) -> tuple[int, str, list[str]]:
    """Where no known names show it, the separator is the one that cuts most lines into equally many cells."""
    shapes = Counter((separator, len(cells)) for _, separator, cells in options)
    separator, _ = max(shapes, key=lambda shape: (shape[1] > 1, shapes[shape], shape[1]))
    number, header = likely_header([(number, cells) for number, own, cells in options if own == separator])
    return number, separator, list(header)


def _uses_quoting(path: Path) -> bool:
    """Spreadsheets quote TSV cells and most programs do not. The first block that holds a quote tells which."""
    with open_text(path) as file:
        while block := file.stream.read(BLOCK) + file.stream.readline(BLOCK):
            if '"' in block:
                cut_short = r"|\Z" if file.stream.read(1) else ""
                return '"' not in re.sub(_QUOTED_TSV_CELL.format(cut_short), "", block)
    return False


def delimited_records(file: TextFile, layout: Layout) -> Iterator[Record | IrmieError]:
    """Row by row, with line numbers. A short row is filled with empty cells."""
    faults: list[IrmieError] = []
    reader = csv.reader(
        _noting(islice(file.lines(), layout.header_line, None), faults),
        delimiter=layout.separator,
        quoting=csv.QUOTE_MINIMAL if layout.quoted else csv.QUOTE_NONE,
        skipinitialspace="text" not in layout.found,
        strict=True,
    )
    width = max(at for at, name in enumerate(layout.header) if name.strip()) + 1
    while True:
        line = layout.header_line + reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cells = []
            cause = f"a quote in the row that starts on line {line} is unclosed or misplaced ({error})"
            lost = range(line, layout.header_line + reader.line_num + 1)
            yield from (IrmieError(cause, _QUOTING, file.path, number) for number in lost)
        if faults:
            yield from faults
            faults.clear()
        elif cells is None:
            return
        elif not is_blank(cells[len(layout.header) :]):
            yield IrmieError(f"the row has {len(cells)} cells and the header {width}", _QUOTING, file.path, line)
        elif layout.header_line + reader.line_num > line and _swallowed_rows(cells, layout):
            yield IrmieError("a quoted name runs over a line break into the next row", _QUOTING, file.path, line)
        elif not is_blank(cells) and cells != layout.header:
            yield line, {ours: cells[at] if at < len(cells) else "" for ours, at in layout.found.items()}


def _swallowed_rows(cells: list[str], layout: Layout) -> bool:
    names = (cells[at] for ours, at in layout.found.items() if ours != "text" and at < len(cells))
    return any(re.search("[\r\n]", name) and name.count(layout.separator) >= len(layout.header) - 1 for name in names)


def _noting(lines: Iterable[str | IrmieError], faults: list[IrmieError]) -> Iterator[str]:
    for line in lines:
        if isinstance(line, IrmieError):
            faults.append(line)
        yield line if isinstance(line, str) else "\n"


def regular_table(file: TextFile, layout: Layout) -> pa.Table | None:
    """One row for each line, many times faster. None if any needs the closer look of `delimited_records`."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyarrow import csv as arrow_csv

    names = [str(at) for at in range(len(layout.header))]
    used = [names[at] for at in layout.found.values()]
    options = (
        arrow_csv.ReadOptions(use_threads=False, column_names=names, block_size=4 * _ARROW_BLOCK),
        arrow_csv.ParseOptions(delimiter=layout.separator, quote_char=layout.quoted and '"', ignore_empty_lines=False),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    for _ in islice(file.lines(), layout.header_line):
        pass
    parts = []
    while block := file.stream.read(_ARROW_BLOCK) + (end := file.stream.readline(BLOCK)):
        try:
            table = arrow_csv.read_csv(pa.BufferReader(block.encode()), *options)
        except pa.ArrowInvalid, UnicodeError:
            return None
        repeats_header = pc.any(pc.equal(table[used[0]], layout.header[int(used[0])])).as_py()
        if len(end) == BLOCK or repeats_header or (layout.quoted and _has_odd_quotes(block, layout.separator)):
            return None
        parts.append(table.select(used).rename_columns(list(layout.found)))
    return pa.concat_tables(parts) if parts else None


def _has_odd_quotes(block: str, separator: str) -> bool:
    """Arrow forgives a misplaced quote, and so may swallow rows or change a name."""
    import pyarrow as pa
    import pyarrow.compute as pc

    ends = rf"{separator}\r\n"
    cell = rf'("([^"\r\n]|"")*"|[^"{ends}]*)'
    return '"' in block and not pc.match_substring_regex(pa.scalar(block), rf"^{cell}([{ends}]{cell})*$").as_py()
