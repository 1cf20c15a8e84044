"""Settle which spans of a shard are mentions, and what each looks like before its document is read as a whole."""

import numpy as np

from pipeline.data.arrays import find
from pipeline.data.documents import Document
from pipeline.data.mentions import CONTEXT, FITS, FREE, NOMINAL, ONLY_HEAD, POSSESSIVE_PRONOUN, PRONOUN
from pipeline.data.tokens import SUBJECTS, Tokens
from pipeline.link.broken_names import may_be_broken
from pipeline.link.dictionary import match_dictionary
from pipeline.link.false_names import names_nothing, without_degrees
from pipeline.link.keys import name_keys, span_keys
from pipeline.link.lexicon import DATE, NUMBER, Lexicon, id_keys
from pipeline.link.mention_types import settle_types
from pipeline.link.names import Names
from pipeline.link.people import PRONOUNS, relatives
from pipeline.link.roots import span_roots
from pipeline.link.span_table import Spans
from pipeline.link.spellings import Matches
from pipeline.link.titles import missed_titles, opening_names
from pipeline.link.value_spans import value_spans
from pipeline.link.whole_names import find_whole_names
from pipeline.link.words import Words
from pipeline.terms.finder import TermFinder

_WHOLE_ANYWAY = 0.7  # the chance that a name is whole though it looks broken


def find_spans(documents: list[Document], tokens: Tokens, words: Words, lexicon: Lexicon) -> Spans:
    """In text order."""
    names = find_whole_names(tokens, without_degrees(tokens, words))
    found = _name_spans(names, match_dictionary(tokens, words, names, lexicon))
    found = found.take((found["row"] >= 0) | ~names_nothing(found, tokens, words))
    if lexicon.terms:
        found = found.displaced_by(_term_spans(lexicon.terms, tokens).clear_of(found.take(found["row"] >= 0)))
    found = found.displaced_by(opening_names(documents, tokens, words, names))
    found = Spans.join(found, missed_titles(documents, tokens, words).clear_of(found))
    found = Spans.join(found, _anaphors(tokens).clear_of(found))
    has_marks = np.array([bool(document.marks) for document in documents])
    first, end = found["first"], found["end"]
    found = found.assign(
        start_char=tokens.start[first],
        end_char=tokens.end[end - 1],
        role=np.where(has_marks[tokens.document[first]], CONTEXT, FREE),
        key=span_keys(words.key, words.power, first, end),
    )
    if has_marks.any():
        found = found.displaced_by(_marked_spans(documents, tokens, names, lexicon))
    found = found.take(np.argsort(found["first"], kind="stable"))
    found = found.assign(root=span_roots(tokens.head, found["first"], found["end"]))
    found = settle_types(found, tokens, words, lexicon)
    found = found.assign(whole=np.where(may_be_broken(found, tokens, words), _WHOLE_ANYWAY, found["whole"]))
    if len(lexicon.value_kinds):
        found = _with_values(found, value_spans(documents, tokens, lexicon), tokens, has_marks)
    return found


def _with_values(found: Spans, values: Spans, tokens: Tokens, has_marks: np.ndarray) -> Spans:
    """A value gives way to a name that it is only a part of, as in "the 1998 Games", and to a mark."""
    first, end = values["first"], values["end"]
    role = np.where(has_marks[tokens.document[first]], CONTEXT, FREE)
    values = values.assign(root=span_roots(tokens.head, first, end), ner=values["type"], role=role)

    # A mark of just these words is that value.
    value_at = {_place(values, row): row for row in range(len(values))}
    for mark in np.flatnonzero(found["marked"] & (found["given_id"] == "")).tolist():
        if (row := value_at.get(_place(found, mark))) is not None:
            for column in ("type", "entity", "month", "year", "given_id", "value_name", *FITS):
                found[column][mark] = values[column][row]

    holder = np.searchsorted(found["first"], first, side="right") - 1
    name_first, name_end = (np.append(found[column], 0)[holder] for column in ("first", "end"))
    in_name = (name_end >= end) & (name_end - name_first > end - first)
    found = found.displaced_by(values.take(~in_name).clear_of(found.take(found["marked"])))
    return found.take(np.lexsort((found["start_char"], found["first"])))


def _place(spans: Spans, row: int) -> tuple[int, int, int]:
    return spans["first"][row], spans["start_char"][row], spans["end_char"][row]


def _name_spans(names: Names, matches: Matches) -> Spans:
    unlinked = Spans.of(len(names.first), first=names.first, end=names.end, ner=names.type)
    ner = names.type_at(matches.first)
    linked = Spans.of(len(ner), first=matches.first, end=matches.end, ner=ner, row=matches.row)
    return unlinked.take((names.type != DATE) & (names.type != NUMBER)).displaced_by(linked)


def _term_spans(finder: TermFinder, tokens: Tokens) -> Spans:
    terms = finder.find(tokens)
    return Spans.of(len(terms), first=terms["first"], end=terms["end"], ner=terms["type"], whole=terms["whole"])


def _anaphors(tokens: Tokens) -> Spans:
    """Personal pronouns, subjects such as "the company" that may stand for the document's subject, and "his wife"."""
    subject, possessive = tokens.dep.isin(SUBJECTS), tokens.dep.isin({"poss"})
    pronoun = tokens.lower.isin(PRONOUNS) & (~tokens.lower.isin({"it"}) | subject)
    nominal = tokens.tag.isin({"NN"}) & (subject | possessive) & np.roll(tokens.lower.isin({"the"}), 1)
    has_name = np.bincount(tokens.head[tokens.dep.isin({"appos", "attr"})], minlength=len(tokens)) > 0
    nominal |= relatives(tokens) & ~has_name & ~has_name[tokens.head]
    first = np.flatnonzero(pronoun | nominal)
    form = np.select([nominal[first], possessive[first]], [NOMINAL, POSSESSIVE_PRONOUN], PRONOUN)
    return Spans.of(len(first), first=first, end=first + 1, form=form)


def _marked_spans(documents: list[Document], tokens: Tokens, names: Names, lexicon: Lexicon) -> Spans:
    rows = [
        (row, mark.start, mark.end, mark.entity, document.text[mark.start : mark.end], document.single_pair * side)
        for row, document in enumerate(documents)
        for side, mark in enumerate(document.marks, ONLY_HEAD)
    ]
    document, start, end, ids, texts, role = map(list, zip(*rows, strict=True))
    keys = name_keys(texts)[0]
    by_id = find(lexicon.id_keys[lexicon.id_order], id_keys(ids))
    marks = Spans.of(len(rows), start_char=start, end_char=end, given_id=ids, role=role, key=keys, marked=True)
    marks = marks.assign(entity=np.where(by_id >= 0, lexicon.id_order[by_id], -1), row=find(lexicon.keys, keys))
    marks = marks.at_tokens(document, tokens)
    return marks.assign(ner=names.type_at(marks["end"] - 1))
