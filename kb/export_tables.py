"""Write rows of facts as an Excel workbook or a Parquet file."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, BinaryIO

from kb.errors import IrmieError

# The columns of every table that is exported, with the type of their values.
COLUMNS = {
    **dict.fromkeys(("head_id", "head", "relation", "tail_id", "tail", "source"), str),
    **{"score": float, "sentence": str, "document": str, "mentions": int},
}
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
EXCEL_ROWS, EXCEL_CELL = 1_048_576, 32_767
_EXCEL_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read _x0041_ as A
_BATCH = 20_000


def flat_rows(facts: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Each fact under COLUMNS, with the number of its mentions in place of its evidence."""
    for fact in facts:
        yield {name: len(fact["evidence"]) if name == "mentions" else fact[name] for name in COLUMNS}


def batches(facts: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    rows = flat_rows(facts)
    while batch := list(islice(rows, _BATCH)):
        yield batch


def write_parquet(facts: Iterable[dict[str, Any]], file: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {str: pa.string(), float: pa.float64(), int: pa.int64()}
    schema = pa.schema({name: types[kind] for name, kind in COLUMNS.items()})
    with pq.ParquetWriter(file, schema) as writer:
        for batch in batches(facts):
            writer.write_table(pa.Table.from_pylist(batch, schema))


def check_fits_excel(facts: int, out: object) -> None:
    if facts >= EXCEL_ROWS:
        cause = f"there are {facts:,} facts, and a sheet of Excel holds {EXCEL_ROWS - 1:,}"
        raise IrmieError(cause, "Export to .csv or .parquet.", out)


def write_excel(facts: Iterable[dict[str, Any]], file: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def text_cell(text: str) -> WriteOnlyCell:
        cell = WriteOnlyCell(sheet, _EXCEL_ESCAPE.sub("_x005F_", NOT_XML.sub("\ufffd", text))[:EXCEL_CELL])
        cell.data_type = "s"  # never a formula or an error code
        cell.quotePrefix = text.startswith(("=", "+", "-", "@"))  # nor after the user has edited it
        return cell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("facts")
    sheet.freeze_panes = "A2"
    sheet.append(list(COLUMNS))
    for row in flat_rows(facts):
        sheet.append([text_cell(value) if isinstance(value, str) else value for value in row.values()])
    workbook.save(file)
