"""Documents from plain text and from WikiExtractor's output."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.files import BAD_BYTES, BLOCK, SAVE_AS_UTF8, UNDECODED, TextFile
from pipeline.data.documents import Document

_ARTICLE = re.compile(r'<doc id="([^"]*)"(?:.*? title="(.*)")?')


def from_text(name: str, file: TextFile) -> Iterator[Document | IrmieError]:
    """The file is one document. One that is too long is cut at line ends, into parts named by their first line."""
    id_, line = name, 1
    while text := file.stream.read(limits.LINE_CHARACTERS - BLOCK) + file.stream.readline(BLOCK):
        if bad := UNDECODED.search(text):
            cause = f"{BAD_BYTES} were replaced"
            yield IrmieError(cause, SAVE_AS_UTF8, file.path, line + text.count("\n", 0, bad.start()))
        yield Document(id_, text)
        ends = text.count("\n")
        line += ends
        id_ = f"{name}:{line}" if ends else f"{id_}+"


def is_wikiextractor(file: TextFile) -> bool:
    return file.sample.lstrip().startswith("<doc id=")


def from_wikiextractor(file: TextFile) -> Iterator[Document | IrmieError]:
    """Each article lies between a `<doc …>` line and a `</doc>` line."""
    start, opened, size = None, 0, 0
    body: list[str] = []
    stray = False
    for number, line in enumerate(file.lines(), 1):
        if isinstance(line, IrmieError):
            yield line
        elif line.startswith("<doc ") and (tag := _ARTICLE.match(line)):
            if start:
                yield _unclosed(file, opened)
            start, opened, size, body, stray = tag, number, 0, [], False
        elif not start:
            if line.strip() and not stray:
                stray = True
                yield IrmieError("this text lies outside any <doc>", "Extract the dump again.", file.path, number)
        elif line.startswith("</doc>"):
            yield _article(start, body)
            start = None
        elif size <= limits.LINE_CHARACTERS:  # past the limit the article is skipped, so the rest is not kept
            body.append(line)
            size += len(line)
    if start:
        yield _unclosed(file, opened)


def _article(tag: re.Match[str], lines: list[str]) -> Document:
    return Document(tag[1], "".join(lines), html.unescape(tag[2] or ""))


def _unclosed(file: TextFile, line: int) -> IrmieError:
    return IrmieError("the article has no </doc>", "Extract the dump again.", file.path, line)
