"""Rows from Excel workbooks and Parquet files."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kb.errors import IrmieError
from kb.readers.columns import HEADER_ROWS, Columns, Record, Row, under_header
from kb.readers.files import check_size, read_whole, reading, suffix

if TYPE_CHECKING:
    import pyarrow as pa

EXCEL_SUFFIXES = (".xlsx", ".xlsm")
PARQUET_SUFFIXES = (".parquet", ".pq")


def excel_records(path: Path, columns: Columns) -> Iterator[Record]:
    """The rows of every sheet that has the columns, so that one workbook can hold facts and entities."""
    import openpyxl

    with reading(path):
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(read_whole(path), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        fitting = [
            sheet for sheet in sheets if any(columns.fits(cells) for _, cells in islice(_rows(sheet), HEADER_ROWS))
        ]
        for sheet in fitting or sheets[:1]:
            yield from under_header(_rows(sheet), columns, path)


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record a wrong size
    for line, cells in enumerate(sheet.iter_rows(), 1):
        yield line, [_shown(cell) for cell in cells]


def _shown(cell: Any) -> Any:
    """Excel stores 007 as 7 with the format 000. A failed formula, such as #N/A, is an empty cell."""
    if isinstance(cell.value, int) and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return None if cell.data_type == "e" else cell.value


def parquet_batches(path: Path, columns: Columns, limit: float = float("inf")) -> Iterator[pa.RecordBatch]:
    """The wanted columns under our names."""
    import pyarrow.parquet as pq

    with reading(path):
        source = path if path.suffix.lower() == suffix(path) else read_whole(path)
        header = pq.read_schema(source).names
        found = columns.locate(header, path, None)
        used = [header[at] for at in found.values()]
        # As dictionaries, a value that is repeated a million times is measured before it is copied.
        file = pq.ParquetFile(source, read_dictionary=used)
        size, unpacked = path.stat().st_size, 0
        groups = (file.metadata.row_group(at) for at in range(file.num_row_groups))
        check_size(path, sum(group.total_byte_size for group in groups), size)
        for batch in file.iter_batches(65_536, columns=used, use_threads=False):
            unpacked += sum(map(_decoded_bytes, batch.columns))
            check_size(path, unpacked, size, limit)
            yield batch.select(used).rename_columns(list(found))


def _decoded_bytes(cells: pa.Array) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    if not pa.types.is_dictionary(cells.type):
        return cells.nbytes
    return (pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0) + len(cells)


def parquet_records(path: Path, columns: Columns) -> Iterator[Record]:
    return enumerate((row for batch in parquet_batches(path, columns) for row in _objects(batch)), 1)


def _objects(batch: pa.RecordBatch) -> Iterator[dict[str, Any]]:
    for start in range(0, len(batch), 256):
        yield from batch.slice(start, 256).to_pylist()


def refuse_other_workbooks(path: Path) -> None:
    if suffix(path) in (".xls", ".xlsb", ".ods", ".numbers"):
        raise IrmieError(f"irmie does not read {suffix(path)} workbooks", "Save it as .xlsx or CSV.", path)
