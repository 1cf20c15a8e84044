"""The core of a name: what its spellings share. "The Søren Mill Co" and "Soren Mill Inc." have one."""

import re
from typing import NamedTuple

from pipeline.link.lexicon import NAME, PERSON

_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "ı": "i"})  # noqa: RUF001
# Writers mix up the forms within each group, but "Acme Inc" and "Acme GmbH" are a parent and its branch.
_FORM_GROUPS = (
    "inc incorporated corp corporation co company llc lp llp",
    "ltd limited plc pty",
    *("gmbh", "ag", "sa", "nv", "bv", "spa", "ab", "asa", "oy", "kk"),
)
LEGAL_FORMS = {form: number for number, group in enumerate(_FORM_GROUPS, 1) for form in group.split()}
_TICKER = re.compile(r"\s*(?:<[A-Z.]{1,8}>|\(\w+: ?[A-Z.]{1,8}\))$")
_PLURAL = re.compile(r"(?<=[a-z]{3}[^siu])s$")
_NO_MIDDLE_NAME = {"of", "the", "and", "de", "van", "von", "la", "le", "al", "bin", "ibn", "der", "di", "da", "du"}
_GENERATIONS = {"jr", "sr", "ii", "iii", "iv"}


class Core(NamedTuple):
    """Two spellings may name one entity if their texts have the same letters, and their marks do not clash."""

    text: str
    mark: int  # stands for the legal form or the middle initial that was left out, or is 0

    def fits(self, mark: int) -> bool:
        return not self.mark or not mark or self.mark == mark


def core_of(name: str, kind: int = NAME) -> Core:
    """`kind` is the name's type. The user's own types are mostly common nouns, whose core is the singular."""
    name = (_TICKER.sub("", name) if name.endswith((">", ")")) else name).lower()
    words = (name if name.isascii() else name.translate(_LETTERS)).replace("_", " ").replace(",", " ").split()
    if kind > NAME:
        return Core(_PLURAL.sub("", " ".join(words)), 0)
    return _personal_core(words) if kind == PERSON else _other_core(words)


def _other_core(words: list[str]) -> Core:
    mark = 0
    while len(words) > 1 and (form := LEGAL_FORMS.get(words[-1].replace(".", ""))):
        mark, words = mark or form, words[:-1]
    return Core(" ".join([word for word in words if word not in ("the", "and", "&")] or words), mark)


def _personal_core(words: list[str]) -> Core:
    last = -2 if len(words) > 2 and words[-1].rstrip(".") in _GENERATIONS else -1
    middle = words[1:last]
    # "J. K. Lee" is not known by "J.", and in "Ann van Lee" nothing is a middle name.
    if not middle or len(words[0].rstrip(".")) < 2 or _NO_MIDDLE_NAME.intersection(middle):
        return Core(" ".join(words), 0)
    initials = [word[0] for word in middle if word[0].isalpha()]  # a nickname starts with a quotation mark
    return Core(" ".join([words[0], *words[last:]]), ord(initials[0]) if initials else 0)
