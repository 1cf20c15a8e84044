"""Rows from Excel workbooks and Parquet files."""

from __future__ import annotations

import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from kb.errors import IrmieError
from kb.readers.columns import HEADER_ROWS, Columns, Record, under_header
from kb.readers.files import check_size, parts_of, read_whole, reading, suffix
from kb.readers.sheets import NOT_CALCULATED, read_structure, sheet_rows

if TYPE_CHECKING:
    import pyarrow as pa

EXCEL_SUFFIXES = (".xlsx", ".xlsm")
PARQUET_SUFFIXES = (".parquet", ".pq")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def _visible_sheets(path: Path) -> tuple[list[Any], bool]:
    """The sheets, and whether the workbook asks to be calculated when it is next opened."""
    import openpyxl

    content = read_whole(path)
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        book = openpyxl.load_workbook(content, read_only=True, data_only=True)
    # openpyxl reports this setting as true where it is absent.
    archive = zipfile.ZipFile(content)
    settings = b"".join(archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
    is_stale = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))
    return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"], is_stale


def sheet_titles(path: Path) -> list[str]:
    with reading(path):
        return [sheet.title for sheet in _visible_sheets(path)[0]]


def excel_records(path: Path, columns: Columns, title: str = "") -> Iterator[Record | IrmieError]:
    """The rows of one sheet, or of every sheet that has the columns, so that a workbook can hold facts and entities."""
    with reading(path):
        sheets, is_stale = _visible_sheets(path)
        sheets = [sheet for sheet in sheets if title in ("", sheet.title)]
        fitting = [
            sheet for sheet in sheets if any(columns.fits(cells) for _, cells in islice(sheet_rows(sheet), HEADER_ROWS))
        ]
        for sheet in fitting or sheets[:1]:
            for line, row in under_header(sheet_rows(sheet, read_structure(sheet, is_stale)), columns, path):
                if name := next((name for name, cell in row.items() if cell is NOT_CALCULATED), None):
                    cause = f"the {name} in the sheet {sheet.title!r} is a formula whose result is not stored"
                    yield IrmieError(cause, "Open the workbook in a spreadsheet, and save it again.", path, line)
                else:
                    yield line, row


def parquet_files(folder: Path) -> list[tuple[Path, dict[str, str]]]:
    """The files of a data set, each with the columns that are in its path, as in relation=owns/part-0.parquet."""
    if (folder / "_delta_log").exists():
        raise IrmieError("a Delta table's files may hold deleted rows", "Export it as plain Parquet.", folder)
    files = []
    for name, path in parts_of(folder, PARQUET_SUFFIXES):
        if not name.startswith("_temporary/"):
            pairs = (part.split("=", 1) for part in name.split("/")[:-1] if "=" in part)
            files.append((path, {unquote(key): "" if value == _NO_VALUE else unquote(value) for key, value in pairs}))
    return files


def parquet_batches(
    path: Path, columns: Columns, limit: float = float("inf"), constants: Mapping[str, str] = {}
) -> Iterator[pa.RecordBatch]:
    """The wanted columns under our names. `constants` are further columns, with one value for the whole file."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with reading(path):
        source = path if path.suffix.lower() == suffix(path) else read_whole(path)
        stored = pq.read_schema(source).names
        header = [*(name for name in constants if name not in stored), *stored]
        wanted = {ours: header[at] for ours, at in columns.locate(header, path, None).items()}
        used = [name for name in wanted.values() if name in stored]
        # As dictionaries, a value that is repeated a million times is measured before it is copied.
        file = pq.ParquetFile(source, read_dictionary=used)
        size, unpacked = path.stat().st_size, 0
        groups = (file.metadata.row_group(at) for at in range(file.num_row_groups))
        check_size(path, sum(group.total_byte_size for group in groups), size)
        for batch in file.iter_batches(65_536, columns=used, use_threads=False):
            unpacked += sum(map(_decoded_bytes, batch.columns))
            check_size(path, unpacked, size, limit)
            cells = [
                batch[name] if name in used else pa.repeat(constants[name], len(batch)) for name in wanted.values()
            ]
            yield pa.record_batch(cells, list(wanted))


def _decoded_bytes(cells: pa.Array) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    if not pa.types.is_dictionary(cells.type):
        return cells.nbytes
    return (pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0) + len(cells)


def parquet_records(path: Path, columns: Columns, constants: Mapping[str, str] = {}) -> Iterator[Record]:
    batches = parquet_batches(path, columns, constants=constants)
    return enumerate((row for batch in batches for row in _objects(batch)), 1)


def _objects(batch: pa.RecordBatch) -> Iterator[dict[str, Any]]:
    for start in range(0, len(batch), 256):
        yield from batch.slice(start, 256).to_pylist()


def refuse_other_workbooks(path: Path) -> None:
    if suffix(path) in (".xls", ".xlsb", ".ods", ".numbers"):
        raise IrmieError(f"irmie does not read {suffix(path)} workbooks", "Save it as .xlsx or CSV.", path)
