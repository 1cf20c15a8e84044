"""Find the gold rows that are also training text. A system may have learned their answers from the KB."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ahocorasick_rs import AhoCorasick, Implementation

from pipeline.text.shards import read_documents, read_manifest

_WORD = re.compile(r"\w+")


def rows_in_corpus(rows: Sequence[dict[str, Any]], text: Path) -> list[str]:
    """The ids of the rows whose words stand in a document of the text shards, whatever their case and punctuation."""
    sought = [_words(row["text"]) for row in rows]
    finder = AhoCorasick(sought, implementation=Implementation.ContiguousNFA)  # the one that is quick to build
    found = {
        row
        for shard in read_manifest(text)
        for document in read_documents(text / shard.file)
        for row, _, _ in finder.find_matches_as_indexes(_words(document.text), overlapping=True)
    }
    return [rows[row]["id"] for row in sorted(found)]


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def describe_overlap(ids: Sequence[str], total: int) -> str:
    if not ids:
        return "None of them is in the training text."
    return (
        f"{len(ids):,} of the {total:,} are also in the training text, such as {ids[0]!r}, so the figures may be too "
        "high.\nevaluation.json lists them. Take them out of the corpus or of the gold file."
    )
