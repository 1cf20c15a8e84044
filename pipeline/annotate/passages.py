"""Cut a document into passages that no sentence crosses and that are short enough to parse.

A line break ends a passage, as after a heading or a row of a list, unless the text is hard-wrapped there.
"""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from pipeline.data.documents import MAX_PASSAGE

BULLET = re.compile(r"\s*(?:[-*+–]\s|[•◦▪▫■□‣⁃●○·►▸➢✓\uf0b7\uf0a7])")  # noqa: RUF001

_LINE = re.compile(r"[^\n\r\u2028\u2029\f]*(?:\r\n|[\n\r\u2028\u2029\f]|$)")
_NUMBERED = re.compile(r"\s*(?:\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\([A-Z]\)|\[\d{1,3}\])\s")
_CELL_GAP = re.compile(r"\t|\||[^\s.!?:] {3}")
_SEPARATOR = re.compile(r"[,;:(]| [-–—] ")
_SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*$|[a-z]{2}[.!?] +[A-Z]""")
_CLOSERS = "\"'”’)]"
_WRAPPED_WIDTHS = range(45, 131)
_FULL = 0.75  # of the longest line. In a proportional font, full lines differ in their number of characters


def passages(text: str, stop_words: Collection[str]) -> Iterator[str]:
    """The pieces of `text`, in order and with nothing left out."""
    after_lead_in = False
    for run in _runs(_LINE.findall(text)):
        wraps = _wraps(run, after_lead_in, stop_words) if len(run) > 1 else []
        start = 0
        for end, wrapped in enumerate([*wraps, False], 1):
            if not wrapped:
                yield from _shorten("".join(run[start:end]))
                start = end
        if last := run[-1].strip():
            after_lead_in = last.endswith(":")


def _runs(lines: list[str]) -> Iterator[list[str]]:
    """Group the lines that may be one sentence. Blank lines, full stops, list markers and table rows part them."""
    is_list = sum(bool(_NUMBERED.match(line)) for line in lines) > 1  # a lone "45. " is the end of a sentence
    run = lines[:1]
    for line, following in pairwise(lines):
        starts_item = BULLET.match(following) or (is_list and _NUMBERED.match(following))
        line, rest = line.strip(), following.strip()
        if not line or not rest or starts_item or _is_finished(line, rest) or _is_row(line) or _is_row(rest):
            yield run
            run = []
        run.append(following)
    yield run


def _is_finished(line: str, following: str) -> bool:
    last = line.rsplit(maxsplit=1)[-1].rstrip(_CLOSERS)
    if not last.endswith((".", "!", "?", ":")):
        return line.isupper() and not following.isupper() and following[0].isupper()  # a heading
    is_title = last.istitle() and len(last) <= 4  # "Dr.", or an initial
    is_abbreviation = last.endswith(".") and last[0].isupper() and following[0].islower()  # "Corp.", then "said"
    return not ((is_title and len(line) in _WRAPPED_WIDTHS) or (is_abbreviation and len(line) < _WRAPPED_WIDTHS.stop))


def _is_row(line: str) -> bool:
    return bool(_CELL_GAP.search(line, 4 if BULLET.match(line) or _NUMBERED.match(line) else 0))


def _wraps(run: list[str], after_lead_in: bool, stop_words: Collection[str]) -> list[bool]:
    """For each break in a run of lines: whether it is there only because the line was full."""
    lines = [line.strip() for line in run]
    width = max(map(len, lines))
    is_item = bool(BULLET.match(run[0]) or _NUMBERED.match(run[0]))
    has_sentence = any(map(_SENTENCE_END.search, lines))
    has_case = not lines[0].islower()

    full, certain = [], []
    for (line, following), as_given in zip(pairwise(lines), run[1:], strict=True):
        last, first = line.rsplit(maxsplit=1)[-1], following.split(maxsplit=1)[0]
        full.append(len(line) + 1 + len(first) > _FULL * width)
        ends_in_stop_word = (last.lower() if line.isupper() else last) in stop_words
        dangles = last.endswith(",") or (ends_in_stop_word and len(line) < _WRAPPED_WIDTHS.stop)
        hangs = is_item and _indent(as_given) > _indent(run[0])
        is_wrappable = full[-1] and (has_sentence or (has_case and width in _WRAPPED_WIDTHS))
        ends_sentence = following.rstrip(_CLOSERS).endswith((".", "!", "?"))
        goes_on = first[0].islower() and (is_wrappable or ends_sentence or (has_case and first in stop_words))
        certain.append(hangs or goes_on or (dangles and (has_sentence or has_case)))

    # The other breaks come before a capital or a number. The run as a whole tells prose from rows.
    if any(certain):
        is_prose = has_sentence or all(full)
    else:
        too_short = width < _WRAPPED_WIDTHS.start and len(lines[0].split()) <= 3
        is_prose = has_sentence and not (too_short or is_item or after_lead_in or _look_alike(lines))
    is_prose &= width < _WRAPPED_WIDTHS.stop
    return [sure or (is_prose and is_full) for sure, is_full in zip(certain, full, strict=True)]


def _look_alike(lines: list[str]) -> bool:
    """Whether the lines are built alike: many ragged ones with capitals, or a few with the same punctuation."""
    width = max(map(len, lines))
    had_room = any(len(line) + 1 + len(following.split()[0]) <= width for line, following in pairwise(lines))
    if len(lines) > 3 and had_room and not lines[0].isupper():
        return True
    punctuation = {tuple(_SEPARATOR.findall(line)) for line in lines}
    return len(punctuation) == 1 and punctuation != {()} and (len(lines) > 2 or punctuation != {(",",)})


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _shorten(passage: str) -> Iterator[str]:
    start = 0
    while len(passage) - start > MAX_PASSAGE:
        window = start + MAX_PASSAGE // 2, start + MAX_PASSAGE
        cut = passage.rfind(". ", *window) + 1 or passage.rfind(" ", *window) + 1 or window[1]
        yield passage[start:cut]
        start = cut
    yield passage[start:]
