"""Settle which spans of a shard are mentions, and what each looks like before its document is read as a whole."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd
from scipy.special import softmax

from pipeline.annotate.tokens import Tokens
from pipeline.link.clues import FIRST_WORD, KINDS, find_clues, roots, weigh
from pipeline.link.keys import find, name_keys, span_keys
from pipeline.link.lexicon import CAPITAL, DATE, GROUP, NAME, NUMBER, ORG, PERSON, PLACE, THING, UPPER, Lexicon, id_keys
from pipeline.link.mentions import CONTEXT, FITS, FREE, NAMED, NOMINAL, ONLY_HEAD, POSSESSIVE_PRONOUN, PRONOUN
from pipeline.link.names import (
    ADJECTIVE,
    BREAK,
    COMMON,
    FORENAME,
    GLUE,
    LEGAL,
    MARK,
    OF,
    OPENING,
    PARTICLE,
    POSSESSIVE,
    STOP,
    Spans,
    Words,
    find_names,
    match_dictionary,
)
from pipeline.text.documents import Document

PRONOUNS = {
    **dict.fromkeys(("he", "him", "his"), "he"),
    **dict.fromkeys(("she", "her"), "she"),
    **dict.fromkeys(("it", "its"), "it"),
}
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_LONGEST_OPENING = 14
SUBJECTS = {"nsubj", "nsubjpass", "nsubj:pass", "sb"}
_TEMPERATURE = 1.5  # naive Bayes is too sure of itself
# Log odds that the clues must reach to overrule each source of a type.
_TRUST_IN_NER, _TRUST_IN_SHORT_NER, _TRUST_IN_NAME, _TRUST_IN_THING, _TRUST_IN_KB = 2.0, 1.0, 1.0, 3.0, 2.5


def find_spans(documents: list[Document], tokens: Tokens, words: Words, lexicon: Lexicon) -> pd.DataFrame:
    """Columns: first, end, root, start_char, end_char, key, ner, type, form, role, row (of the lexicon, or -1),
    entity (-1 unless the corpus gives it), given_id, marked, is_title and is_suspect."""
    names = find_names(tokens, words)
    found = _name_spans(names, match_dictionary(words, names, lexicon))
    openings = _opening_names(documents, tokens, words, names)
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
    found["root"] = roots(tokens.head, found["first"].to_numpy(), found["end"].to_numpy())
    found = _settle_types(found, tokens, words, lexicon)
    return found.assign(is_suspect=_suspect(found, tokens, words))


def _suspect(spans: pd.DataFrame, tokens: Tokens, words: Words) -> np.ndarray:
    """Names that look like part of a longer one, a job title or a subject of study, or letters after a name."""
    first, end, kind = (spans[column].to_numpy() for column in ("first", "end", "type"))
    flags = np.append(words.flags, [OPENING] * 3)
    proper = flags & (CAPITAL | OPENING | STOP) == CAPITAL
    rare = np.append(0, np.cumsum(words.flags & (COMMON | MARK | STOP) == 0))
    joins = np.append(tokens.lower.isin({"of", "for", "and", "&", "on", "-"}), False)
    goes_on = joins[end] & (kind == ORG) & (flags[end + 1] & (COMMON | STOP) > 0) & (proper[end + 1] | proper[end + 2])
    cut = (
        proper[end]
        | (proper[first - 1] & ((kind != PERSON) | (flags[first - 1] & COMMON == 0)))
        | (flags[first - 1] & (GLUE | PARTICLE) > 0)
    )
    lettered = (flags[end - 1] & UPPER > 0) & (end - first == 1)
    unknown = ((rare[end] == rare[first]) & (end - first < 4)) | lettered | (kind == GROUP)
    return (goes_on | cut | unknown) & ~spans["marked"] & ~spans["is_title"]


def _clear_of(taken: pd.DataFrame, spans: pd.DataFrame) -> pd.DataFrame:
    """The spans that overlap none of those taken."""
    started = np.searchsorted(np.sort(taken["first"]), spans["end"])
    ended = np.searchsorted(np.sort(taken["end"]), spans["first"], side="right")
    return spans[started == ended]


def _name_spans(names: Spans, matches: Spans) -> pd.DataFrame:
    unlinked = pd.DataFrame({"first": names.first, "end": names.end, "ner": names.value, "row": -1})
    linked = pd.DataFrame(
        {"first": matches.first, "end": matches.end, "ner": _ner_at(names, matches.first), "row": matches.value}
    )
    return pd.concat([_clear_of(linked, unlinked[~unlinked["ner"].isin((DATE, NUMBER))]), linked]).assign(form=NAMED)


def _opening_names(documents: list[Document], tokens: Tokens, words: Words, names: Spans) -> pd.DataFrame:
    """The title in full, with middle names, nicknames and ranks, where a document opens with it."""
    rows = []
    bounds = np.searchsorted(tokens.document, np.arange(len(documents) + 1)).tolist()
    for document, first, limit in zip(documents, bounds, bounds[1:], strict=False):
        title = set(bare_title(document).lower().replace(",", "").split())
        first += first < limit and tokens.lower[first] == "the"
        end, shared = first, set()
        for token in range(first, min(first + _LONGEST_OPENING, limit) if title else 0):
            word, flags = tokens.lower[token], words.flags[token]
            if word in title:
                end = token + 1
                shared.add(word)
            elif flags & (BREAK | POSSESSIVE) or not flags & (CAPITAL | MARK | PARTICLE | OF) and not word[0].isdigit():
                break
        whole = end == limit or not words.flags[end] & CAPITAL or words.flags[end] & UPPER
        personal = _ner_at(names, np.arange(first, end)).tolist().count(PERSON) > 0
        if (
            shared
            and whole
            and (
                2 * len(shared) >= len(title) > 1
                if personal
                else end - first <= len(title) + 2 and shared == title and len(title) > 1
            )
        ):
            rows.append((first, end, PERSON if personal else _ner_at(names, np.array([end - 1]))[0]))
    return pd.DataFrame(rows, columns=["first", "end", "ner"], dtype=int).assign(row=-1, form=NAMED, is_title=True)


def bare_title(document: Document) -> str:
    return _QUALIFIER.sub("", document.title).strip()


def _ner_at(names: Spans, token: np.ndarray) -> np.ndarray:
    name = np.searchsorted(names.first, token, side="right") - 1
    return np.where(np.append(names.end, 0)[name] > token, np.append(names.value, NAME)[name], NAME)


def _anaphors(tokens: Tokens) -> pd.DataFrame:
    """Personal pronouns, and subjects such as "the company" that may stand for the document's subject."""
    subject, possessive = tokens.dep.isin(SUBJECTS), tokens.dep.isin({"poss"})
    pronoun = tokens.lower.isin(PRONOUNS) & (~tokens.lower.isin({"it"}) | subject)
    nominal = tokens.tag.isin({"NN"}) & (subject | possessive) & np.roll(tokens.lower.isin({"the"}), 1)
    first = np.flatnonzero(pronoun | nominal)
    form = np.where(nominal[first], NOMINAL, np.where(possessive[first], POSSESSIVE_PRONOUN, PRONOUN))
    return pd.DataFrame({"first": first, "end": first + 1, "ner": NAME, "row": -1, "form": form, "is_title": False})


def _marked_spans(
    documents: list[Document], tokens: Tokens, words: Words, names: Spans, lexicon: Lexicon
) -> pd.DataFrame:
    rows = [
        (row, mark.start, mark.end, mark.entity, document.text[mark.start : mark.end], document.single_pair * side)
        for row, document in enumerate(documents)
        for side, mark in enumerate(document.marks, ONLY_HEAD)
    ]
    marks = pd.DataFrame(rows, columns=["document", "start_char", "end_char", "given_id", "text", "role"])
    base, token_base = marks["document"].to_numpy() << 32, tokens.document.astype(np.int64) << 32
    marks["first"] = np.searchsorted(token_base + tokens.end, base + marks["start_char"], side="right")
    marks["end"] = np.searchsorted(token_base + tokens.start, base + marks["end_char"])
    marks = marks[marks["first"] < marks["end"]]
    marks["end"] = np.minimum(marks["end"], tokens.sentence_bounds[tokens.sentence[marks["first"]] + 1])
    marks["key"] = name_keys(marks["text"].tolist())[0]
    by_id = find(lexicon.id_keys[lexicon.id_order], id_keys(marks["given_id"]))
    marks["entity"] = np.where(by_id >= 0, lexicon.id_order[by_id], -1)
    marks["row"] = find(lexicon.keys, marks["key"].to_numpy())
    marks["ner"] = _ner_at(names, marks["end"].to_numpy() - 1)
    return marks.drop(columns=["document", "text"]).assign(form=NAMED, marked=True, is_title=False)


def _settle_types(spans: pd.DataFrame, tokens: Tokens, words: Words, lexicon: Lexicon) -> pd.DataFrame:
    """The KB's type for a known name. For another, NER's, unless the clues speak against it."""
    first, end, ner, row, marked = (spans[column].to_numpy() for column in ("first", "end", "ner", "row", "marked"))
    flags, short = words.flags[end - 1], end - first == 1
    clues = find_clues(tokens, words.key, first, end)
    clues[short & (flags & FORENAME == 0), FIRST_WORD] = 0
    odds = weigh(lexicon.clue_keys, lexicon.clue_odds, clues)
    odds += np.where(short, _TRUST_IN_SHORT_NER, _TRUST_IN_NER)[:, None] * (ner[:, None] == np.arange(KINDS))
    margin = odds.max(axis=1) - np.median(odds, axis=1)
    needed = np.select([ner < KINDS, ner == NAME, ner == THING], [0, _TRUST_IN_NAME, _TRUST_IN_THING], np.inf)
    types = np.where(margin >= needed, odds.argmax(axis=1), ner)
    types[(flags & LEGAL > 0) & ~short] = ORG

    entity = np.where(row >= 0, np.append(lexicon.entity, -1)[row], -1)
    known = np.append(lexicon.entity_type, NAME)[np.where(spans["entity"] >= 0, spans["entity"], entity)]
    demonym = ((ner == GROUP) | (flags & ADJECTIVE > 0)) & np.append(lexicon.is_alias, False)[row]
    demonym &= np.isin(known, (PLACE, ORG))
    # One word is easily a namesake: a forename, or a person named like a town.
    against = odds[:, PERSON] - odds[np.arange(len(odds)), np.minimum(known, PLACE)]
    namesake = np.where(known == PERSON, (flags & FORENAME > 0) & lexicon.people_have_surnames, against > _TRUST_IN_KB)
    unlinked = short & ~marked & ~demonym & (known < KINDS) & namesake
    plain_word = short & ~marked & (spans["form"] == NAMED) & (flags & COMMON > 0) & ~demonym & (known <= NAME)
    plain_word &= (flags & UPPER == 0) & (ner != GROUP) & (types != PERSON) & ((row < 0) | (ner != known))
    types = np.select([demonym, unlinked, known != NAME], [GROUP, PERSON, known], types)
    odds += _TRUST_IN_KB * np.where(short, 1, 4)[:, None] * ((known[:, None] == np.arange(KINDS)) & ~unlinked[:, None])
    fits = (
        softmax(odds / _TEMPERATURE, axis=1)
        * np.select(
            [types < KINDS, types == NAME, types == THING],
            [1, 1, 0.5],
            0.3 * (short & (types == GROUP) & ~demonym & (flags & ADJECTIVE == 0)),
        )[:, None]
    )
    settled = spans.assign(type=types, row=np.where(unlinked, -1, row), **dict(zip(FITS, fits.T, strict=True)))
    return settled[~plain_word].reset_index(drop=True)
