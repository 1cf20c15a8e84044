"""Any table as text columns under our names, with every required cell filled."""

from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa

from kb.errors import IrmieError
from kb.readers import grids, limits
from kb.readers.columns import Columns, Record, TableShapeError, cell_text, is_blank
from kb.readers.delimited import delimited_records, find_layout, regular_table
from kb.readers.files import open_text, reading, strictly, suffix
from kb.readers.json_rows import Renamer, is_json, json_records
from kb.readers.queries import term_text
from kb.readers.sources import existing, is_sql, redact
from kb.readers.sql import sql_records

_BATCH = 20_000
_NAMES = ("head", "relation", "tail", "head_id", "tail_id", "id", "name")
# An export puts an apostrophe before a cell that a spreadsheet would take for a formula.
FORMULA = r"'*[=+\-@\t\r]"


def read_table(source: str, columns: Columns, sheet: str = "") -> pd.DataFrame:
    """The index is each row's line number, or its place in a source that has no lines."""
    if is_sql(source):
        table = _collect(sql_records(source, columns), columns, redact(source))
    elif (path := existing(source)).is_dir():
        table = _read_folder(path, columns)
    else:
        table = _read_file(path, columns, sheet)
    if table.empty:
        raise TableShapeError("the table has no rows", "Add some under its header.", redact(source))
    return table


def sheet_names(source: str) -> list[str]:
    """Those of a workbook. Any other source has none."""
    is_workbook = not is_sql(source) and suffix(existing(source)) in grids.EXCEL_SUFFIXES
    return grids.sheet_titles(existing(source)) if is_workbook else []


def _read_file(path: Path, columns: Columns, sheet: str) -> pd.DataFrame:
    grids.refuse_other_workbooks(path)
    with reading(path):
        if suffix(path) in grids.EXCEL_SUFFIXES:
            return _collect(strictly(grids.excel_records(path, columns, sheet)), columns, path)
        if suffix(path) in grids.PARQUET_SUFFIXES:
            return _read_parquet(path, columns, {})
        return _read_text(path, columns)


def _read_folder(folder: Path, columns: Columns) -> pd.DataFrame:
    parts, size = [], 0
    for path, constants in grids.parquet_files(folder):
        with reading(path):
            parts.append(_read_parquet(path, columns, constants))
        _check_memory(size := size + parts[-1].memory_usage().sum(), folder)
    if not parts:
        raise IrmieError("this folder holds no Parquet files", "Give the table's file.", folder)
    return pd.concat(parts, ignore_index=True).fillna("")


def _read_parquet(path: Path, columns: Columns, constants: Mapping[str, str]) -> pd.DataFrame:
    parts = [
        pa.table([_as_text(cells) for cells in batch.columns], batch.column_names)
        for batch in grids.parquet_batches(path, columns, limits.TABLE_BYTES, constants)
    ]
    if parts and (frame := _if_sound(pa.concat_tables(parts), 1, columns)) is not None:
        return frame
    return _collect(grids.parquet_records(path, columns, constants), columns, path)


def _as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(cells.type) or pa.types.is_integer(cells.type) or pa.types.is_string(cells.type):
        return cells.cast(pa.string()).fill_null("")
    return pa.array(map(cell_text, cells.to_pylist()), pa.string())


def _read_text(path: Path, columns: Columns) -> pd.DataFrame:
    with open_text(path, limits.TABLE_BYTES) as file:
        if is_json(file):
            rename = Renamer(columns, path)
            return _collect(((line, rename(line, row)) for line, row in strictly(json_records(file))), columns, path)
        layout = find_layout(file, columns)
        frame = _if_sound(regular_table(file, layout), layout.header_line + 1, columns)
    if frame is None:
        with open_text(path, limits.TABLE_BYTES) as file:
            frame = _collect(strictly(delimited_records(file, layout)), columns, path)
    if layout.holds_terms:
        return frame.map(term_text).astype("str")
    for name in frame:
        if frame[name].str.startswith("'").any():
            frame[name] = frame[name].str.replace(f"^'({FORMULA})", r"\1", regex=True)
    return frame


def _needed(names: Iterable[str], columns: Columns) -> list[str]:
    """The columns in which no cell may be empty. An entity with an id needs no name."""
    names = list(names)
    return ["id"] if "id" in names else [name for name in names if name in (*columns.required, "relation")]


def _if_sound(table: pa.Table | None, first_line: int, columns: Columns) -> pd.DataFrame | None:
    """The rows that are not empty, unless one of them would fail `_checked`."""
    if table is None:
        return None
    frame = table.to_pandas().set_axis(pd.RangeIndex(first_line, first_line + len(table), name="line"))
    if not (filled := (frame != "").any(axis=1)).all():
        frame = frame[filled]
    blank = any(((frame[name] == "") | frame[name].str.isspace()).any() for name in _needed(frame, columns))
    too_long = any(frame[name].str.len().max() > limits.NAME_CHARACTERS for name in frame if name in _NAMES)
    return None if frame.empty or blank or too_long else frame


def _collect(records: Iterable[Record], columns: Columns, source: object) -> pd.DataFrame:
    rows = (_checked(line, row, columns, source) for line, row in records if not is_blank(row.values()))
    parts, size = [], 0
    while batch := list(islice(rows, _BATCH)):
        lines, cells = zip(*batch, strict=True)
        parts.append(pd.DataFrame(list(cells), pd.Index(lines, name="line"), dtype="str"))
        _check_memory(size := size + parts[-1].memory_usage().sum(), source)
    if not parts:
        return pd.DataFrame()
    frame = pd.concat(parts)
    if "relation" in frame and frame["relation"].hasnans:  # JSON objects may differ in their keys
        _checked(frame["relation"].isna().idxmax(), {"relation": ""}, columns, source)
    return frame.fillna("")


def _check_memory(size: int, source: object) -> None:
    if size > limits.TABLE_BYTES:
        raise IrmieError(f"it is over the limit of {limits.TABLE_BYTES >> 20:,} MiB", "Give fewer rows.", source)


def _checked(line: int, row: dict, columns: Columns, source: object) -> Record:
    cells = {name: cell_text(value) for name, value in row.items()}
    for name in _needed(cells, columns):
        if not cells[name].strip():
            raise IrmieError(f"the row has no {name}", "Fill in the cell, or delete the row.", source, line)
    for name, cell in cells.items():
        if isinstance(row[name], dict):
            raise IrmieError(f"the {name} is an object", "Give a name or an id.", source, line)
        if name in _NAMES and len(cell) > limits.NAME_CHARACTERS:
            cause = f"the {name} is over the limit of {limits.NAME_CHARACTERS:,} characters"
            raise IrmieError(cause, "Shorten it, or look for an unclosed quote.", source, line)
    return line, cells
