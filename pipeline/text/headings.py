"""Find the title of a text that has no markup to show it."""

import re

# A short line, then an underline or a blank line, and then the start of a paragraph.
_HEADED = re.compile(r"\s*(?P<heading>\S[^\r\n]{0,99})(?<![,:;!?])\r?\n(?:[=-]*[ \t]*\r?\n)++\s*+(?P<opening>.{1,200})")
_WORD = re.compile(r"\w+")
_QUALIFIER = re.compile(r"\([^()]*\)\s*$")


def heading_of(text: str) -> str:
    """The first line, if it stands alone and the next paragraph opens with its words. "Chapter 1" is no title."""
    if not (found := _HEADED.match(text)):
        return ""
    heading = found["heading"].strip()
    words = set(_WORD.findall(_QUALIFIER.sub("", heading).lower()))
    is_repeated = bool(words) and words <= set(_WORD.findall(found["opening"].lower()))
    return heading if is_repeated and not heading.islower() else ""
