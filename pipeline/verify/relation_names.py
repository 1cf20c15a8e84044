"""The words of a relation's name, be it an identifier (`ex:homePort`) or a header as people type one ("Owner(s)")."""

import re

PREPOSITIONS = {"of", "in", "at", "by", "to", "for", "from", "on", "with", "as", "into", "after", "under", "since"}
AUXILIARIES = {"is", "was", "has"}
_SMALL_WORDS = {*PREPOSITIONS, *AUXILIARIES, "and", "or", "the"}
_LONGEST_ABBREVIATION = 3  # letters, in a name that is all capitals, where they say nothing

_SPELLED_OUT = (
    (re.compile(r"(?<=\S)\s*(?:\([^()]*\)|\[[^\[\]]*\])"), ""),  # "Owner(s)", "Weight [kg]"
    (re.compile(r"(?<=[a-z])/s$|,? (?:in )?(?:19|20)\d\d$"), ""),  # "Owner/s", "Turnover in 2020"
    (re.compile(r"(?<=\b[A-Z])\.(?=[A-Z]\b)"), ""),  # "U.S. state"
    (re.compile(r"^(?:(?:no|nr|num)(?:\.? of |\. )|#(?: of)? )", re.IGNORECASE), "number of "),
    (re.compile(r" & "), " and "),
    (re.compile(r" / "), " or "),
)
_PATH_STEP = re.compile(r"[/#:]|\.(?=\S)")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+(?:['’&-][^\W_]+)*")


def words_of(relation: str) -> list[str]:
    """In lower case, but for abbreviations. A code, such as P19, has none."""
    name = " ".join(relation.split())
    for pattern, replacement in _SPELLED_OUT:
        name = pattern.sub(replacement, name)
    if name[:1].isupper() and ":" not in name:  # "Owner/operator", unlike "/ship/owner", names alternatives
        name = name.replace("/", " or ")
    last_part = _PATH_STEP.split(name.strip("/#:.<> "))[-1].strip()
    if any(character.isdigit() for character in last_part):
        return []
    if " " not in last_part:
        last_part = _HUMP.sub(" ", last_part)
        if last_part[:1].islower() or last_part.isupper():  # "moored-at" is two words, and "Co-owner" one
            last_part = last_part.replace("-", " ")
    all_capitals = last_part.replace(" or ", " ").isupper()
    return [word if _is_abbreviation(word, all_capitals) else word.lower() for word in _WORD.findall(last_part)]


def _is_abbreviation(word: str, all_capitals: bool) -> bool:
    if sum(map(str.isupper, word)) < 2 or word.lower() in _SMALL_WORDS:
        return False
    if "-" in word and word.istitle():  # "Co-Owner"
        return False
    return len(word) <= _LONGEST_ABBREVIATION or not all_capitals
