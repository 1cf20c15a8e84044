"""Say in words why a fact was found. The database holds features, such as "path: HEAD ↑ ‹nsubj› moved-"."""

import re
from collections.abc import Iterable

from kb.found import Sentence, read_spans

VERIFIER = "the verifier"  # stands among a fact's features, with its opinion in log odds
DOCUMENT = "the whole document"  # likewise, with the document model's log odds
_LABEL = re.compile(r"^[\w ,]*\w: ")
_STRUCTURE = re.compile(r"[↑↓‹…*=]")
_TOKEN = re.compile(r"['’]s\b|\w+(?:[.&]\w+)*")
_MARKS = {",": "a comma", ".": "a full stop", ":": "a colon", ";": "a semicolon", "(": "a bracket", ")": "a bracket"}


def carrying_words(features: Iterable[str], sentence: Sentence) -> list[str]:
    """What the features point to, as “moved to”, spelt as in the sentence. Failing words, "a comma beside a name"."""
    features = list(features)
    tokens = list(_TOKEN.finditer(sentence.text))
    offsets = read_spans(sentence.spans) or [0, len(sentence.text)]

    def distance(place: int) -> int:
        """From the stretch that the two names span."""
        return max(min(offsets) - tokens[place].start(), tokens[place].end() - max(offsets), 0)

    places: set[int] = set()
    marks: dict[str, None] = {}
    for symbols in map(_symbols, features):
        for symbol in symbols:
            if spelling := [place for place, token in enumerate(tokens) if _spells(token[0], symbol)]:
                places.add(min(spelling, key=distance))
        if symbols and symbols[0] in _MARKS and not has_words(" ".join(symbols)):
            marks[f"{_MARKS[symbols[0]]} beside a name"] = None
    phrases = [f"“{phrase}”" for phrase in _phrases([tokens[place] for place in sorted(places)])]
    document = [DOCUMENT] if DOCUMENT in features else []
    return (phrases or list(marks)) + document or ["the way the sentence is built"]


def has_words(feature: str) -> bool:
    return any(map(_TOKEN.search, _symbols(feature)))


def _symbols(feature: str) -> list[str]:
    """The words, stems and punctuation. HEAD, TAIL, types and tags are in capitals."""
    symbols = [] if feature == DOCUMENT else _LABEL.sub("", feature).split()
    return [symbol for symbol in symbols if symbol == symbol.lower() and not _STRUCTURE.search(symbol)]


def _spells(word: str, symbol: str) -> bool:
    """Features write each number as 0, and a stem as "moved-"."""
    word = re.sub(r"\d+", "0", word.lower())
    is_stem = len(symbol) > 1 and symbol.endswith("-")
    return word.startswith(symbol[:-1]) if is_stem else word == symbol.removesuffix(".")


def _phrases(tokens: list[re.Match[str]]) -> list[str]:
    """Words that follow one another are joined."""
    spans: list[list[int]] = []
    for token in tokens:
        if spans and not token.string[spans[-1][1] : token.start()].strip():
            spans[-1][1] = token.end()
        else:
            spans.append(list(token.span()))
    return [tokens[0].string[start:end] for start, end in spans]
