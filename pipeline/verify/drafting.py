"""Draft statements for a relation: from its name, and from the sentences that match its facts."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from pipeline.data.candidates import Candidates
from pipeline.data.tokens import Tokens
from pipeline.data.values import DATE, NUMBER
from pipeline.features.featuriser import path_words
from pipeline.verify.relation_names import AUXILIARIES, PREPOSITIONS, words_of

_TIME_WORDS = {"year", "month", "day", "date", "when", "years", "dates"}
_PLURAL_NOUNS = ("ers", "ors", "ions", "ents", "ities", "yees", "ren")  # endings that few verbs have
_PARTICIPLES = ("ed", "born", "known", "grown", "shown", "drawn", "tten", "made", "built")  # their endings
_LONGEST = 4  # words on a path
_FINITE = {"VBD", "VBZ", "VBP", "MD"}
_HELPERS = {"aux", "auxpass", "det", "prt"}


def from_name(relation: str, tail_kind: str = "") -> list[str]:
    """The likeliest reading first. A name alone does not show whether it is a verb or a noun, or which way it runs.

    `tail_kind` is the kind of value that the tails are, if they are values.
    """
    words = words_of(relation)
    if not words:
        return []
    if len(words) > 1 and words[0] in AUXILIARIES:
        words = words[1:]
    prepositions = [place for place, word in enumerate(words) if place and word in PREPOSITIONS]
    if words[-1] in PREPOSITIONS:
        return _before_tail(words)
    if words[:2] == ["number", "of"]:
        things = " ".join(words[2:])
        return [f"{{head}} has {{tail}} {things}.", f"The number of {things} of {{head}} is {{tail}}."]
    if prepositions:  # what follows may only say what the tail is, as in "moored at port" and "pupil of school"
        short = _before_tail(words[: prepositions[0] + 1])
        is_verb = _is_past(words[0]) or _is_present(words[0])
        return short if is_verb else [*_as_noun(words)[:2], *short]
    return _of_value(words, tail_kind) or _without_preposition(words)


def _of_value(words: list[str], tail_kind: str) -> list[str]:
    """The readings that only a date or an amount allows, if there are any."""
    event = [word for word in words if word not in _TIME_WORDS]
    if not event:
        return [f"The {' '.join(words)} of {{head}} is {{tail}}."]
    phrase, is_date = " ".join(event), tail_kind == DATE or event != words
    if is_date and _is_past(event[-1]):  # "launched", "year first launched"
        return [f"{{head}} was {phrase} in {{tail}}.", f"{{head}} {phrase} in {{tail}}."]
    if not tail_kind or len(words) > 1 or not _is_present(words[0]):
        return []
    if tail_kind == DATE:  # "expires"
        return [f"{{head}} {phrase} in {{tail}}.", f"The {phrase} of {{head}} is {{tail}}."]
    counted = f"{{tail}} {phrase}" if tail_kind == NUMBER else f"{phrase} of {{tail}}"  # "90 seats", "assets of $9m"
    return [f"{{head}} has {counted}.", f"{{head}} {phrase} {{tail}}."]


def _without_preposition(words: list[str]) -> list[str]:
    verb, active = words[-1], f"{{head}} {' '.join(words)} {{tail}}."
    if _is_past(verb) and len(words) > 1:  # "port visited"
        return [f"{{head}} {verb} in {{tail}}.", f"{{head}} was {verb} in {{tail}}.", f"{{head}} {verb} {{tail}}."]
    if _is_past(verb):  # "hired", "based"
        return [active, f"{{head}} was {verb} in {{tail}}.", f"{{head}} was {verb} by {{tail}}.", _as_noun(words)[0]]
    is_bare_verb = len(words) == 1 and _is_present(verb) and not verb.endswith(_PLURAL_NOUNS)
    return [active, *_as_noun(words)[:2]] if _is_past(words[0]) or is_bare_verb else _as_noun(words)


def as_the_text_has_it(drafts: list[str], wordings: Iterable[str]) -> list[str]:
    """Among the readings of a verb, the one that most sentences have comes first.

    Only they show that a ship "was launched in" a year, but "arrived in" one.
    """
    verbal = [draft for draft in drafts if draft.startswith("{head} ") and not draft.startswith("{head} is ")]
    is_passive = any(draft.endswith(" by {tail}.") for draft in drafts[:1])  # whatever the tagger made of it
    if not verbal or verbal[0] != drafts[0] or is_passive:
        return drafts
    uses = Counter(map(_construction, wordings))
    commonest = max(verbal, key=lambda draft: uses[_construction(draft)])
    return [commonest, *(draft for draft in drafts if draft != commonest)]


def _construction(statement: str) -> str:
    """The same for "is moored at" as for "was moored in"."""
    return re.sub(r" (?:on|at) (?=\{tail\})", " in ", statement.replace("{head} is ", "{head} was "))


def _before_tail(words: list[str]) -> list[str]:
    """The words end in a preposition."""
    phrase = " ".join(words)
    active = f"{{head}} {phrase} {{tail}}."
    if _is_past(words[0]):  # "hired by", "lived in"
        return [f"{{head}} was {phrase} {{tail}}.", active]
    if _is_present(words[0]):  # "works for"
        return [active]
    # "pupil of", "close to"
    return [f"{{head}} is {_with_article(phrase)} {{tail}}.", f"{{head}} is {phrase} {{tail}}."]


def _as_noun(words: list[str]) -> list[str]:
    phrase = " ".join(words)
    readings = [f"The {phrase} of {{head}} is {{tail}}.", f"The {phrase} of {{head}} is in {{tail}}."]
    if phrase.endswith(_PLURAL_NOUNS):
        return [f"{{tail}} is one of the {phrase} of {{head}}.", readings[1], f"{{head}} {phrase} {{tail}}."]
    return [
        *readings,
        f"{{head}} {phrase} {{tail}}." if _is_present(words[0]) else f"{{head}} is the {phrase} of {{tail}}.",
    ]


def _is_past(word: str) -> bool:
    return word.endswith(_PARTICIPLES) and not word.endswith("eed")


def _is_present(word: str) -> bool:
    return word.islower() and word.endswith("s") and not word.endswith("ss")


def _with_article(phrase: str) -> str:
    starts_with_vowel = phrase[0] in "aeiouAEFHILMNORSX"  # an abbreviation is read by its letters: "an HQ"
    return f"an {phrase}" if starts_with_vowel else f"a {phrase}"


def from_sentences(candidates: Candidates) -> list[str]:
    """For each candidate, the words on its path as a sentence of their own, or "" if they make none."""
    shard = candidates.shard
    in_mention = np.zeros(len(shard.tokens), bool)
    in_mention[shard.mentions.root] = True
    return [_word_path(shard.tokens, path, in_mention) for path in path_words(candidates)]


def _word_path(tokens: Tokens, path: list[int], in_mention: np.ndarray) -> str:
    inner = path[1:-1]
    if not 0 < len(inner) <= _LONGEST or in_mention[inner].any():
        return ""
    (start, first), (end, second) = sorted([(path[0], "{head}"), (path[-1], "{tail}")])
    if not all(start < token < end and tokens.word[token].isalpha() for token in inner):
        return ""
    helpers = [
        token for token in range(start + 1, end) if tokens.head[token] in inner and tokens.dep[token] in _HELPERS
    ]
    kept = sorted({*inner, *helpers})
    words, tags = " ".join(tokens.lower[token] for token in kept), [tokens.tag[token] for token in kept]
    if tokens.dep[start] == "poss":  # "her teacher Bo"
        return f"{second} is the {words} of {first}." if len(kept) == 1 else ""
    if _FINITE & set(tags):
        return f"{first} {words} {second}."
    if tags[-1].startswith("NN"):  # "Acme founder Bo"
        return f"{second} is a {words} of {first}." if len(kept) == 1 else ""
    verb = "was" if tags[0] == "VBN" else "is a" if tags[0] in ("NN", "NNP") else "is"
    return "" if tags[0] in ("TO", "VB") else f"{first} {verb} {words} {second}."
