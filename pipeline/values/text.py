"""The values in a document."""

from collections.abc import Collection

from pipeline.data.documents import Document
from pipeline.data.values import DATE, NUMBER, QUANTITY, ValueSpan
from pipeline.values.amounts import find_amounts
from pipeline.values.dates import day_written, find_dates


def find_values(document: Document, kinds: Collection[str]) -> list[ValueSpan]:
    """Those of these kinds, in order. All kinds are read, so that "$1500" is no year and "May 3" no number."""
    found = [*find_dates(document.text, day_written(document.date)), *find_amounts(document.text, QUANTITY in kinds)]
    # Of two readings of the same words, the longer wins. "1500" is a year, unless only numbers are wanted.
    second_choice = NUMBER if DATE in kinds else DATE
    found.sort(key=lambda span: (span.start, -span.end, span.value.kind == second_choice))
    kept, covered = [], 0
    for span in found:
        if span.start >= covered:
            kept.append(span)
            covered = span.end
    return [span for span in kept if span.value.kind in kinds]
