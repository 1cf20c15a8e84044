"""Cut a document into passages that no sentence crosses and that are short enough to parse."""

import re
from collections.abc import Iterator

from pipeline.data.documents import MAX_PASSAGE

_LINE = re.compile(r"[^\n\r\u2028\u2029\f]*(?:\r\n|[\n\r\u2028\u2029\f]|$)")
_WRAPPED_WIDTHS = range(45, 131)
_CLOSERS = "\"'”’)]"


def passages(text: str) -> Iterator[str]:
    """The pieces of `text`, in order and with nothing left out."""
    lines = _LINE.findall(text)
    start = 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) or not _is_wrapped(lines[end - 1].strip(), lines[end].strip()):
            yield from _shorten("".join(lines[start:end]))
            start = end


def _is_wrapped(line: str, following: str) -> bool:
    """Whether the line ends only because it is full, unlike a heading, a list item or a paragraph."""
    if not line or not following or following.startswith(("- ", "* ", "• ")):
        return False
    last = line.rsplit(maxsplit=1)[-1].rstrip(_CLOSERS)
    if last.endswith((".", "!", "?", ":")):
        return last.istitle() and len(last) <= 4 and len(line) in _WRAPPED_WIDTHS  # an initial or a title
    words = line.split()
    is_prose = len(words) > 3 and sum(word.islower() for word in words) > 1
    as_long_as_next = 0.7 < len(line) / len(following) < 1.4
    goes_on = following[0].islower() or last.endswith(",")
    return goes_on or len(line) in _WRAPPED_WIDTHS or (is_prose and as_long_as_next)


def _shorten(passage: str) -> Iterator[str]:
    start = 0
    while len(passage) - start > MAX_PASSAGE:
        window = start + MAX_PASSAGE // 2, start + MAX_PASSAGE
        cut = passage.rfind(". ", *window) + 1 or passage.rfind(" ", *window) + 1 or window[1]
        yield passage[start:cut]
        start = cut
    yield passage[start:]
