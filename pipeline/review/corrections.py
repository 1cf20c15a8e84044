"""A correction is two decisions: it rejects the fact as found, and accepts the right one on the same sentence.

So it is undone, exported, imported, kept and learnt from as any decision is.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import Connection

from kb.browse import describe_entity
from kb.decision_ids import CORRECTION
from kb.decisions import Decision
from kb.errors import IrmieError
from kb.found import Sentence, load_facts, read_spans, write_spans
from kb.ids import NEW
from kb.letters import letters_of
from kb.names import NameIndex, look_up_entities
from kb.overview import list_relations
from kb.readers.limits import NAME_CHARACTERS
from pipeline.data.values import KINDS
from pipeline.values.amounts import parse_amount
from pipeline.values.dates import parse_date

_SENTENCES = 100  # of a fact, searched for a corrected name


class Correction(NamedTuple):
    """The fact as the curator wrote it."""

    head: str  # a name or an id
    relation: str
    tail: str
    swapped: bool  # the head is, or stands for, what was the tail


class _End(NamedTuple):
    id: str
    name: str
    words: str = ""  # what the curator wrote for it, if that is new


def correct(
    connection: Connection, wrong: Decision, correction: Correction, index: Callable[[Connection], NameIndex]
) -> list[Decision]:
    """The rejection of the `wrong` fact, and the acceptance of the corrected one."""
    inverses = {relation.name: relation.inverse for relation in list_relations(connection)}
    if correction.relation not in inverses:
        raise IrmieError(f"The last run has no relation {correction.relation!r}", "Reload the page.")
    before = [_End(wrong.head_id, wrong.head), _End(wrong.tail_id, wrong.tail)][:: -1 if correction.swapped else 1]
    head, tail = (
        _rename(connection, end, text, index)
        for end, text in zip(before, (correction.head, correction.tail), strict=True)
    )
    fact = head.id, correction.relation, tail.id
    if fact in (wrong[:3], (wrong.tail_id, inverses.get(wrong.relation), wrong.head_id)):
        raise IrmieError("That is the same fact", "Accept it, or change more.")
    if head.id == tail.id:
        raise IrmieError(f"The head and the tail are both {head.name}", "Change one of them.")
    right = Decision(*fact, "accept", CORRECTION, head.name, tail.name)
    if sentence := _evidence(connection, wrong, [head.words, tail.words]):
        offsets = read_spans(sentence.spans)
        spans = [offsets[:2], offsets[2:]][:: -1 if correction.swapped else 1]
        moved = [_place(end.words, sentence.text, span) for end, span in zip((head, tail), spans, strict=True)]
        right = right._replace(sentence=sentence.text, document=sentence.document, spans=write_spans(*moved))
    return [wrong._replace(verdict="reject"), right]


def _rename(connection: Connection, end: _End, text: str, index: Callable[[Connection], NameIndex]) -> _End:
    """The entity that `text` names, or else a new one with the id that a run would give it."""
    words = " ".join(text.split())
    if words == " ".join(end.name.split()):
        return end
    letters = letters_of([words])[0].as_py()
    if not letters or len(words) > NAME_CHARACTERS:
        raise IrmieError(f"{words[:40]!r} is not a name", f"Give letters or digits, {NAME_CHARACTERS:,} at most.")
    if end.id.startswith(tuple(f"{kind.lower()}:" for kind in KINDS)) or parse_date(end.name):
        return _revalue(connection, words)
    ids = sorted(look_up_entities(connection, [words], index)[words])
    if len(ids) > 1:
        cause = f"{words!r} is the name of several entities: {', '.join(ids[:10])}"
        raise IrmieError(cause, "Type the id of the one that you mean. Search tells them apart.")
    entity = describe_entity(connection, ids[0]) if ids else None
    return _End(entity.id, entity.name, words) if entity else _End(NEW + letters, words, words)


def _revalue(connection: Connection, words: str) -> _End:
    """A date or an amount is known by what it means, however it is spelled."""
    if not (value := parse_date(words) or parse_amount(words)):
        raise IrmieError(f"{words!r} is not a date or an amount", "Write it like 11 March 1952 or $15 million.")
    given = describe_entity(connection, value.meaning)
    return _End(given.id if given else value.id, value.meaning, words)


def _evidence(connection: Connection, wrong: Decision, new_words: list[str]) -> Sentence | None:
    """The best of the fact's sentences that holds the new words, and failing that the one that was shown first."""
    (fact,) = load_facts(connection, [wrong[:3]], _SENTENCES)
    shown = [Sentence(wrong.document or "", wrong.sentence, None, wrong.spans or "")] if wrong.sentence else []
    sentences = [*shown, *fact.sentences]
    holding = [one for one in sentences if all(_occurrences(words, one.text) for words in new_words if words)]
    return next(iter(holding or sentences), None)


def _place(words: str, text: str, span: list[int]) -> list[int]:
    """Where the words stand nearest to the old span. If they are not there, as for "he", the old span holds."""
    if not (span and words):
        return span
    return min(_occurrences(words, text), key=lambda new: abs(sum(new) - sum(span)), default=span)


def _occurrences(words: str, text: str) -> list[list[int]]:
    return [
        list(found.span()) for found in re.finditer(r"\s+".join(map(re.escape, words.split())), text, re.IGNORECASE)
    ]
