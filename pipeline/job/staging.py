"""Give a run inputs that a Python program holds in memory, as files that last for the run."""

import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from kb.errors import IrmieError
from kb.readers.columns import cell_text
from pipeline.job.settings import IN_MEMORY, SOURCES, Settings, assignments
from pipeline.text.corpus import storable
from pipeline.text.in_memory import corpus_rows


@contextmanager
def staged_settings(values: Mapping[str, Any]) -> Iterator[Settings]:
    """The settings for these values, of which tables may be DataFrames, and the corpus any iterable of texts.

    Inputs are compared by content, so the same DataFrame again is no change. Errors name the argument, not its file.
    """
    values = {name: _as_flag(name, value) for name, value in values.items() if value is not None}
    if unknown := sorted(values.keys() - Settings.__dataclass_fields__.keys()):
        raise IrmieError(
            f"there is no setting {unknown[0]!r}", f"Choose from {', '.join(Settings.__dataclass_fields__)}."
        )
    columns = dict(assignments(values.get("columns", ""), "columns", "head=company,text=body"))
    with tempfile.TemporaryDirectory(suffix=IN_MEMORY) as folder:
        files = {
            name: _write(name, values[name], columns, Path(folder))
            for name in SOURCES
            if not isinstance(values.get(name, ""), str | os.PathLike)
        }
        try:
            yield Settings(**{"corpus": "", **values, **files})
        except IrmieError as error:
            argument = next((name for name, file in files.items() if str(file) == error.source), error.source)
            raise IrmieError(error.cause, error.remedy, argument, error.line) from error.__cause__


def _as_flag(name: str, value: Any) -> Any:
    """Settings of the form a=b,c=d may be given as a dict."""
    if name not in SOURCES and isinstance(value, Mapping):
        return ",".join(f"{key}={inner}" for key, inner in value.items())
    return value


def _write(name: str, value: object, columns: Mapping[str, str], folder: Path) -> Path:
    if name == "corpus":
        with (path := folder / "corpus.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row, default=cell_text) + "\n" for row in corpus_rows(value, columns))
        return path
    if not isinstance(value, pd.DataFrame):
        remedy = "Give a path, a database's URL or a DataFrame, such as pandas.DataFrame(rows, columns=[...])."
        raise IrmieError(f"a {type(value).__name__} is no table", remedy, name)
    # An index that has a name, such as `id`, or that holds the names of a wide sheet's rows, is a column.
    table = value.reset_index() if any(value.index.names) or value.index.inferred_type == "string" else value
    if table.columns.has_duplicates:
        raise IrmieError(f"two columns are named {table.columns[table.columns.duplicated()][0]!r}", "Rename one.", name)
    path = folder / f"{name}.parquet"
    pd.DataFrame({str(column): _as_text(cells) for column, cells in table.items()}).to_parquet(path, index=False)
    return path


def _as_text(cells: pd.Series) -> pd.Series:
    if isinstance(cells.dtype, pd.StringDtype):
        return cells.fillna("")
    return cells.astype(object).where(cells.notna(), None).map(lambda cell: storable(cell_text(cell)))
