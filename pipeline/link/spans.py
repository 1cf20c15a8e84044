"""Settle which spans of a shard are mentions, and what each looks like before its document is read as a whole."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pipeline.data.arrays import find
from pipeline.data.documents import Document
from pipeline.data.mentions import CONTEXT, FITS, FREE, NAMED, NOMINAL, ONLY_HEAD, POSSESSIVE_PRONOUN, PRONOUN
from pipeline.data.tokens import SUBJECTS, Tokens
from pipeline.link.broken_names import may_be_broken
from pipeline.link.dictionary import match_dictionary
from pipeline.link.keys import name_keys, span_keys
from pipeline.link.lexicon import DATE, NAME, NUMBER, Lexicon, id_keys
from pipeline.link.mention_types import settle_types
from pipeline.link.names import Names
from pipeline.link.people import PRONOUNS, relatives
from pipeline.link.roots import span_roots
from pipeline.link.spellings import Matches
from pipeline.link.titles import opening_names
from pipeline.link.value_spans import at_tokens, value_spans
from pipeline.link.whole_names import find_whole_names
from pipeline.link.words import Words

_WHOLE_ANYWAY = 0.7  # the chance that a name is whole though it looks broken


def find_spans(documents: list[Document], tokens: Tokens, words: Words, lexicon: Lexicon) -> pd.DataFrame:
    """Columns: first, end, root, start_char, end_char, key, ner, type, form, role, row (of the lexicon, or -1),
    entity (-1 unless the corpus gives it), given_id, value_name, marked, is_title and whole."""
    names = find_whole_names(tokens, words)
    found = _name_spans(names, match_dictionary(tokens, words, names, lexicon))
    if lexicon.terms:
        linked = found[found["row"] >= 0]
        terms = _clear_of(linked, lexicon.terms.find(tokens).rename(columns={"type": "ner"})).assign(row=-1, form=NAMED)
        found = pd.concat([_clear_of(terms, found), terms])
    openings = opening_names(documents, tokens, words, names)
    found = pd.concat([_clear_of(openings, found).assign(is_title=False), openings])
    found = pd.concat([found, _clear_of(found, _anaphors(tokens))], ignore_index=True)
    has_marks = np.array([bool(document.marks) for document in documents])
    found = found.assign(start_char=tokens.start[found["first"]], end_char=tokens.end[found["end"] - 1])
    found = found.assign(
        role=np.where(has_marks[tokens.document[found["first"]]], CONTEXT, FREE), entity=-1, given_id="", marked=False
    )
    found["key"] = span_keys(words.key, words.power, found["first"].to_numpy(), found["end"].to_numpy())
    if has_marks.any():
        marks = _marked_spans(documents, tokens, words, names, lexicon)
        found = pd.concat([_clear_of(marks, found), marks], ignore_index=True)
    found = found.sort_values("first", kind="stable", ignore_index=True)
    found["root"] = span_roots(tokens.head, found["first"].to_numpy(), found["end"].to_numpy())
    found = settle_types(found, tokens, words, lexicon)
    found["whole"] = np.where(may_be_broken(found, tokens, words), _WHOLE_ANYWAY, found["whole"].fillna(1))
    found["value_name"] = ""
    if len(lexicon.value_kinds):
        found = _with_values(found, value_spans(documents, tokens, lexicon), tokens, has_marks)
    return found


def _with_values(found: pd.DataFrame, values: pd.DataFrame, tokens: Tokens, has_marks: np.ndarray) -> pd.DataFrame:
    """A value gives way to a name that it is only a part of, as in "the 1998 Games", and to a mark."""
    first, end = values["first"].to_numpy(), values["end"].to_numpy()
    values = values.assign(root=span_roots(tokens.head, first, end), ner=values["type"], row=-1, key=np.uint64(0))
    values = values.assign(role=np.where(has_marks[tokens.document[first]], CONTEXT, FREE), **dict.fromkeys(FITS, 0.0))
    values = values.assign(marked=False, is_title=False, whole=1.0)

    # A mark of just these words is that value.
    place = ["first", "start_char", "end_char"]
    marks = found.loc[found["marked"] & (found["given_id"] == ""), place]
    same = marks.reset_index().merge(values, on=place).set_index("index")
    identity = ["type", "entity", "given_id", "value_name", *FITS]
    found.loc[same.index, identity] = same[identity].astype(found[identity].dtypes)

    holder = np.searchsorted(found["first"], first, side="right") - 1
    name_first, name_end = (np.append(found[column], 0)[holder] for column in ("first", "end"))
    in_name = (name_end >= end) & (name_end - name_first > end - first)
    values = _clear_of(found[found["marked"]], values[~in_name])
    return pd.concat([_clear_of(values, found), values]).sort_values(["first", "start_char"], ignore_index=True)


def _clear_of(taken: pd.DataFrame, spans: pd.DataFrame) -> pd.DataFrame:
    """The spans that overlap none of those taken."""
    started = np.searchsorted(np.sort(taken["first"]), spans["end"])
    ended = np.searchsorted(np.sort(taken["end"]), spans["first"], side="right")
    return spans[started == ended]


def _name_spans(names: Names, matches: Matches) -> pd.DataFrame:
    unlinked = pd.DataFrame({"first": names.first, "end": names.end, "ner": names.type, "row": -1})
    linked = pd.DataFrame(
        {"first": matches.first, "end": matches.end, "ner": names.type_at(matches.first), "row": matches.row}
    )
    unlinked = _clear_of(linked, unlinked[~unlinked["ner"].isin((DATE, NUMBER))])
    return pd.concat([unlinked, linked]).assign(form=NAMED, whole=1.0)


def _anaphors(tokens: Tokens) -> pd.DataFrame:
    """Personal pronouns, subjects such as "the company" that may stand for the document's subject, and "his wife"."""
    subject, possessive = tokens.dep.isin(SUBJECTS), tokens.dep.isin({"poss"})
    pronoun = tokens.lower.isin(PRONOUNS) & (~tokens.lower.isin({"it"}) | subject)
    nominal = tokens.tag.isin({"NN"}) & (subject | possessive) & np.roll(tokens.lower.isin({"the"}), 1)
    has_name = np.bincount(tokens.head[tokens.dep.isin({"appos", "attr"})], minlength=len(tokens)) > 0
    nominal |= relatives(tokens) & ~has_name & ~has_name[tokens.head]
    first = np.flatnonzero(pronoun | nominal)
    form = np.select([nominal[first], possessive[first]], [NOMINAL, POSSESSIVE_PRONOUN], PRONOUN)
    return pd.DataFrame({"first": first, "end": first + 1, "ner": NAME, "row": -1, "form": form, "is_title": False})


def _marked_spans(
    documents: list[Document], tokens: Tokens, words: Words, names: Names, lexicon: Lexicon
) -> pd.DataFrame:
    rows = [
        (row, mark.start, mark.end, mark.entity, document.text[mark.start : mark.end], document.single_pair * side)
        for row, document in enumerate(documents)
        for side, mark in enumerate(document.marks, ONLY_HEAD)
    ]
    marks = pd.DataFrame(rows, columns=["document", "start_char", "end_char", "given_id", "text", "role"])
    marks = at_tokens(marks, tokens)
    marks["key"] = name_keys(marks["text"].tolist())[0]
    by_id = find(lexicon.id_keys[lexicon.id_order], id_keys(marks["given_id"]))
    marks["entity"] = np.where(by_id >= 0, lexicon.id_order[by_id], -1)
    marks["row"] = find(lexicon.keys, marks["key"].to_numpy())
    marks["ner"] = names.type_at(marks["end"].to_numpy() - 1)
    return marks.drop(columns=["document", "text"]).assign(form=NAMED, marked=True, is_title=False)
