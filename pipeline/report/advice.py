"""Why a relation (a row of `list_relations`) has no new facts, or only rough ones, and what to do about it."""

from sqlalchemy import Row

_THIN = 20  # matched facts


def advise(relation: Row, new: int, seeds: bool) -> str:
    """A few plain sentences, or nothing if all is well."""
    if not relation.supported:
        return _why_not_learned(relation, seeds)
    if not new:
        return _why_nothing_is_new(relation)
    if (relation.matched or 0) >= _THIN or seeds:
        return ""
    if relation.feedback:
        return (
            "It was learnt mostly from the verifier's judgement. Check that its statement and types are what you mean."
        )
    remedy = "Review some of its facts and run again, or add facts or text."
    return f"{_few_matched(relation, 'facts')}, so its scores are rough. {remedy}"


def _why_not_learned(relation: Row, seeds: bool) -> str:
    kind = "seed pairs" if seeds else "facts"
    if not relation.given:
        return (
            "It has no given facts, and too few sentences were found to say its statement, so nothing was learnt. "
            "Check the statement and its types, or add facts or text."
        )
    if not relation.matched:
        return (
            f"None of its {kind} has both names in one sentence, so nothing was learnt. "
            "Check that the names are spelt as in the text, add other spellings, or add text about these entities."
        )
    if relation.pos == 0:
        return (
            f"Its {kind} are in the text, but never with the types {relation.signature}, so nothing was learnt. "
            "Check the types in --signatures or --relations."
        )
    if relation.raw == 0:
        return "Every pair of its types in the text is a given fact, so there is nothing new to find. Add text."
    if relation.matched >= _THIN:
        return (
            f"{relation.matched:,} of its {kind} have both names in one sentence, but those sentences could not be "
            "told from other pairs', so no fact is accepted. Check that the text states the relation."
        )
    return (
        f"{_few_matched(relation, kind)}, which is too little to learn from, so no fact is accepted. "
        f"Add {kind} that the text states, other spellings of the names, or more text."
    )


def _why_nothing_is_new(relation: Row) -> str:
    if relation.best_new is not None:
        return "You have rejected every new fact that was found. Run again to learn from that, or add text."
    if relation.best_doubtful is not None:
        return (
            f"No new fact reached the threshold of {relation.threshold:.2f}: the best scores "
            f"{relation.best_doubtful:.2f}. Review its doubtful facts and run again, or lower --accept-score."
        )
    if relation.found_given:
        return "Every fact that was found in the text is a given one. Add text."
    return "No sentence scores even 0.1, so what its matched sentences share was not learnt. Add facts or text."


def _few_matched(relation: Row, kind: str) -> str:
    given, matched = relation.given or 0, relation.matched or 0
    return f"Only {matched:,} of its {given:,} {kind} {'has' if matched == 1 else 'have'} both names in one sentence"
