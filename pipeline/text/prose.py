"""The text of a parsed HTML page, as a reader sees it. Blocks are parted by blank lines, which end sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

# What browsers show on lines of its own (HTML Living Standard, "Rendering"). Any other tag is inline.
_BLOCKS = """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption
figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing main menu nav ol optgroup option p
plaintext pre search section summary table tbody td tfoot th thead tr ul xmp"""
BLOCK_TAGS = frozenset(_BLOCKS.split())

_BLOCK_EDGE, _LINE_BREAK = "\0", "\x01"
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u2060\ufeff\x01"))  # soft hyphens and spaces with no width
_NOTE_MARK = re.compile(r"[\d\s,–*†‡§-]+|(?:\[[^\]]{1,30}\])+|\(\d+\)")
_TAKES_EXPONENT = re.compile(r"(?:^|[\s(/])(?:[^\W\d]{0,2}|[\d.]*\d[^\W\d]{1,2}|(?:[\d.]+[x×])?\d{1,2})$")
_RAISED = str.maketrans("0123456789-–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


def prose(root: Any) -> str:
    blocks = map(_join_lines, re.split(rf"{_BLOCK_EDGE}|{_LINE_BREAK}\s*{_LINE_BREAK}", "".join(_pieces(root))))
    return "\n\n".join(filter(None, blocks))


def _pieces(root: Any) -> Iterator[str]:
    from lxml import etree

    walk, before, preformatted = etree.iterwalk(root, events=("start", "end")), "", 0
    for event, element in walk:
        if element.tag in BLOCK_TAGS:
            before = ""
            yield _BLOCK_EDGE
        if element.tag == "pre":
            preformatted += 1 if event == "start" else -1
        if event == "end":
            text = "" if element is root else element.tail
        elif element.tag == "sup" and (raised := _superscript(element, before)) is not None:
            walk.skip_subtree()
            text = raised
        else:
            text = element.text
        if event == "start" and element.tag == "br":
            yield _LINE_BREAK
        if text:
            text = text.translate(_INVISIBLE)
            before = (before + text)[-20:]
            yield text.replace("\n", _LINE_BREAK) if preformatted else text


def _superscript(element: Any, before: str) -> str | None:
    """Nothing for a footnote's mark, and raised digits for an exponent: 10⁶ is not 106. None for the "st" of "1st"."""
    text = "".join(element.itertext()).strip()
    is_linked = element.find(".//a") is not None or element.getparent().tag == "a"
    if not is_linked and re.fullmatch(r"[–-]?\d+", text) and _TAKES_EXPONENT.search(before):
        return text.translate(_RAISED)
    return "" if _NOTE_MARK.fullmatch(text) or (is_linked and len(text) <= 3) else None


def _join_lines(block: str) -> str:
    """A <br> stays a line break, as between the rows of a list, unless a sentence plainly goes on to end after it."""
    lines = [words for line in block.split(_LINE_BREAK) if (words := line.split())]
    pieces = [" ".join(words) for words in lines[:1]]
    for line, following in pairwise(lines):
        is_unfinished = len(line) > 2 and line[-1].isalpha() and line[-1].islower()
        goes_on = len(lines) == 2 and is_unfinished and following[-1].endswith((".", "!", "?"))
        pieces += " " if goes_on else "\n", " ".join(following)
    return "".join(pieces)
