"""Join the pages of a PDF into running text, undoing what the typesetter did to it."""

import re
import unicodedata
from collections import Counter

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_MARGIN = 3  # lines at the top and at the bottom of a page, where a running head or foot may be
_NUMBER = re.compile(r"\b(?!19\d\d|20\d\d)\d{1,5}\b|^\d{4}$")  # not a year, unless it stands alone
_NUMBER_AT_END = re.compile(r"^\d{1,3}\b|\b\d{1,3}$")
_PAGE_NUMBER = re.compile(r"[-–—\s]*(?:page )?(\d{1,5})(?: ?(?:of|/) ?\d+)?[-–—\s]*", re.IGNORECASE)
_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN_WORD = re.compile(r"(?<![\w-])(\w[\w-]*)[-\u2010]\n(?=(\w+))")
# Halves that are nearly always words of a compound ("Oslo-based"), not syllables.
_FIRST_HALVES = {"well", "self", "half", "vice", "non"}
_SECOND_HALVES = {"based", "owned", "backed", "known", "related", "year", "old"}


def join_pages(pages: list[str]) -> str:
    """A sentence may run on over a page break."""
    lines = [[line.strip() for line in page.translate(_LIGATURES).strip().splitlines()] for page in pages]
    return _mend_words("\n".join(line for page in _without_margins(lines) for line in page))


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Drop page numbers, and lines that come back at the top or the bottom of other pages."""
    pages_with = Counter(
        form
        for number, lines in enumerate(pages, 1)
        for form in {form for line in lines[:_MARGIN] + lines[-_MARGIN:] for form in _forms(line, number)}
    )
    often = 2 if len(pages) < 6 else 3
    # A head that names the chapter changes often, but its number still counts with the pages.
    starts = [
        {int(found) - number for found in _NUMBER_AT_END.findall(lines[0])} if lines else set()
        for number, lines in enumerate(pages, 1)
    ]
    numberings = Counter(start for page in starts for start in page)

    def depth(lines: list[str], number: int) -> int:
        """How many of the first lines are margin."""
        for count, line in enumerate(lines[:_MARGIN]):
            own_number = (found := _PAGE_NUMBER.fullmatch(line)) and int(found[1]) == number
            if line and not own_number and all(pages_with[form] < often for form in _forms(line, number)):
                return count
        return len(lines[:_MARGIN])

    bodies = []
    for number, lines in enumerate(pages, 1):
        top, bottom = depth(lines, number), len(lines) - depth(lines[::-1], number)
        if number == 1:  # here a running head breaks no sentence, and may be the title
            bodies.append([line for line in lines[:top] if not _PAGE_NUMBER.fullmatch(line)])
        elif any(numberings[start] >= max(often, len(pages) / 2) for start in starts[number - 1]):
            top = max(top, 1)
        bodies.append(lines[top:bottom])
    return bodies


def _forms(line: str, page: int) -> list[tuple[str, int, str]]:
    """What a running head keeps from page to page: all of it, or all but a number that counts with the pages."""
    numbers = list(_NUMBER.finditer(line)) if len(line) < 200 else []
    return [(line, 0, "\n"), *((line[: n.start()], int(n[0]) - page, line[n.end() :]) for n in numbers)]


def _mend_words(text: str) -> str:
    """A hyphen at a line's end goes, unless the word has one anyway. The rest of the text is the best witness."""
    text = re.sub("\xad\n?", "", text)
    words = Counter(_WORD.findall(_BROKEN_WORD.sub("_", text).lower()))

    def mend(broken: re.Match[str]) -> str:
        first, second = broken.groups()
        if second in ("and", "or"):  # "pre- and post-war"
            return f"{first}- "
        hyphenated, solid = words[f"{first}-{second}".lower()], words[f"{first}{second}".lower()]
        if hyphenated or solid:
            return f"{first}-" if hyphenated > solid else first
        are_syllables = first.isalpha() and second.isalpha() and second[0].isupper() == first[-1].isupper()
        are_words = all(len(half) > 3 and half.lower() in words for half in (first, second))
        is_compound = are_words or first.lower() in _FIRST_HALVES or second in _SECOND_HALVES
        return first if are_syllables and not is_compound else f"{first}-"

    return _BROKEN_WORD.sub(mend, text)
