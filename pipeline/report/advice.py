"""What to do about a relation that has too little evidence."""

from __future__ import annotations

from sqlalchemy import Row

_THIN = 20  # matched facts


def advise(relation: Row, new: int, seeds: bool) -> str:
    """A few plain sentences, or nothing if all is well."""
    given, matched, kind = relation.given or 0, relation.matched or 0, "seed pairs" if seeds else "facts"
    found = f"Only {matched:,} of its {given:,} {kind} {'has' if matched == 1 else 'have'} both names in one sentence"
    if relation.supported and relation.feedback and new and matched < _THIN:
        return "It was learnt mostly from the verifier's judgement. Check that its statement says what you mean."
    if not matched and not relation.supported:
        return (
            f"None of its {kind} has both names in one sentence, so nothing was learnt. "
            "Check that the names are spelt as in the text, add other spellings, or add text about these entities."
        )
    if not relation.supported:
        return (
            f"{found}, which is too little to learn from, so no fact is accepted. "
            f"Add {kind} that the text states, other spellings of the names, or more text."
        )
    if not new:
        return "No new fact reached the threshold. Review its doubtful facts and run again, or add text."
    if matched < _THIN and not seeds:
        return f"{found}, so its scores are rough. Review some of its facts and run again, or add facts or text."
    return ""
