"""Read the user's own statements and types for relations."""

import re
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from kb.errors import IrmieError
from kb.knowledge import KnowledgeBase
from kb.readers.columns import RELATIONS
from kb.readers.entities import fold, line_of, tidy_columns
from kb.readers.sources import redact
from kb.readers.tables import read_table

COLUMNS = ("relation", "statement", "head_type", "tail_type")
_PLACE = re.compile(r"\{+ *(head|tail) *\}+", re.IGNORECASE)


def read_relations(source: str, columns: Mapping[str, str] = {}) -> pd.DataFrame:
    """A table of COLUMNS, which is empty if there is no source. A type that is not given is ""."""
    if not source:
        return pd.DataFrame(columns=COLUMNS, dtype="str")
    table = tidy_columns(read_table(source, RELATIONS.choose(columns)), *COLUMNS)
    table["statement"] = table["statement"].map(lambda text: _PLACE.sub(lambda side: f"{{{side[1].lower()}}}", text))
    for at, statement in enumerate(table["statement"]):
        if "{head}" not in statement or "{tail}" not in statement:
            remedy = 'Write a sentence with both, such as "{head} was hired by {tail}."'
            cause = f"the statement {statement!r} lacks {{head}} or {{tail}}"
            raise IrmieError(cause, remedy, redact(source), line_of(table.index, at))
    return table.drop_duplicates(ignore_index=True)


def with_relations(kb: KnowledgeBase, relations: pd.DataFrame) -> tuple[KnowledgeBase, pd.DataFrame]:
    """The KB with these relations too, though it may have no facts of them, and the table with the KB's spellings."""
    names = pd.Series([*kb.relations, *relations["relation"]], dtype="str")
    spelled = names.groupby(fold(names)).transform("first")
    facts = kb.facts.assign(relation=kb.facts["relation"].cat.set_categories(sorted(set(spelled))))
    return replace(kb, facts=facts), relations.assign(relation=spelled.array[len(kb.relations) :])


def statements_for(name: str, relations: pd.DataFrame) -> pd.DataFrame:
    """The rows about one relation."""
    own = relations[fold(relations["relation"]) == fold(pd.Series([name]))[0]]
    if own.empty and not relations.empty:
        raise IrmieError(f"it has no statement for {name!r}", f"It has {', '.join(relations['relation'].unique())}.")
    return own.assign(relation=name)
