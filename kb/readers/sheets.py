"""The cells of an Excel sheet, as its author sees them."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from kb.readers.columns import Row, is_blank, number_text

NOT_CALCULATED = object()  # in place of a formula whose result the file does not hold

_ESCAPED = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff])_")  # control characters, and the underscore itself
_FORMAT_TEXT = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')  # the parts of a number format that show nothing of the value
_DIGITS = 15  # all that Excel keeps of a number


class SheetStructure(NamedTuple):
    """What openpyxl does not tell while it streams a sheet. Rows count from 1, and columns from 0."""

    merged: dict[int, dict[int, int]]  # by first row and column, the last row
    not_calculated: dict[int, list[int]]  # by row, the columns


def read_structure(sheet: Any, zero_is_placeholder: bool) -> SheetStructure:
    """Programs that write formulas do not calculate them. Some store no result, and some store 0."""
    from openpyxl.utils import coordinate_to_tuple, range_boundaries

    structure = SheetStructure(defaultdict(dict), defaultdict(list))
    with sheet._get_source() as xml:
        for _, element in ElementTree.iterparse(xml):
            tag = element.tag.rpartition("}")[2]
            if tag == "mergeCell":
                column, first, _, last = range_boundaries(element.attrib["ref"])
                structure.merged[first][column - 1] = last
            elif tag == "c" and "r" in element.attrib and element.find("{*}f") is not None:
                result = element.findtext("{*}v")
                is_empty_text = result == "" and element.get("t") == "str"
                if (not result and not is_empty_text) or (zero_is_placeholder and result == "0"):
                    row, column = coordinate_to_tuple(element.attrib["r"])
                    structure.not_calculated[row].append(column - 1)
            elif tag == "row":
                element.clear()
    return structure


def sheet_rows(sheet: Any, structure: SheetStructure | None = None) -> Iterator[Row]:
    """A cell that is merged over several rows counts in each of them that has anything of its own."""
    merged, not_calculated = structure or ({}, {})
    sheet.reset_dimensions()  # some programs record a wrong size
    reaching: dict[int, tuple[int, Any]] = {}  # by column, the last row and the value of a merged cell above
    for line, row in enumerate(sheet.iter_rows(), 1):
        cells = [_shown(cell) for cell in row]
        for column in not_calculated.get(line, ()):
            _put(cells, column, NOT_CALCULATED)
        reaching = {column: (last, value) for column, (last, value) in reaching.items() if last >= line}
        if reaching and not is_blank(cells):
            for column, (_, value) in reaching.items():
                _put(cells, column, value)
        reaching |= {
            column: (last, cells[column]) for column, last in merged.get(line, {}).items() if column < len(cells)
        }
        yield line, cells


def _put(cells: list[Any], column: int, value: Any) -> None:
    cells.extend([None] * (column + 1 - len(cells)))
    cells[column] = value


def _shown(cell: Any) -> Any:
    """A failed formula, such as #N/A, is an empty cell."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return None
    if isinstance(value, str):
        return _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), value)
    style = _FORMAT_TEXT.sub("", cell.number_format).lower()
    if isinstance(value, datetime.date):
        return _shown_date(value, style)
    return _shown_number(value, style) if type(value) in (int, float) else value


def _shown_date(date: datetime.date, style: str) -> object:
    """Excel stores "March 1952" as the first of that month, with a format that has no day."""
    if "d" in style or "y" not in style:
        return date
    return f"{date.year:04}-{date.month:02}" if "m" in style else f"{date.year:04}"


def _shown_number(number: float, style: str) -> object:
    """Excel stores 007 as 7 with the format 000, and 25% as 0.25."""
    if isinstance(number, int) and re.fullmatch("00+", style):
        return str(number).zfill(len(style))
    if "%" in style:
        return number_text(f"{number * 100:.{_DIGITS}g}") + "%"
    return number if isinstance(number, int) else float(f"{number:.{_DIGITS}g}")
