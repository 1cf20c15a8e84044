"""Articles from WikiExtractor's output. It escapes `&`, `<` and `>`, and writes a redirect as an empty article."""

import html
import re
from collections.abc import Iterator, Mapping
from xml.sax.saxutils import unescape

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.files import TextFile
from pipeline.data.documents import Document

_ARTICLE = re.compile(r'<doc id="([^"]*)"(?:.*? title="(.*)")?')
_JSON_KEYS = {"id", "revid", "url", "title", "text"}
_LEFTOVER_TAG = re.compile(r"&lt;(?:a href=[^&]{0,500}|/a|templatestyles [^&]{0,500})&gt;")


def is_wikiextractor(file: TextFile) -> bool:
    return file.sample.lstrip().startswith("<doc id=")


def is_article(row: Mapping[str, object]) -> bool:
    """Whether a JSON object is one that `--json` writes."""
    return row.keys() == _JSON_KEYS


def cleaned(article: Document) -> Iterator[Document]:
    """The article as plain text, unless it is a redirect."""
    title = html.unescape(article.title)
    text = unescape(_LEFTOVER_TAG.sub("", article.text), {"&quot;": '"'})
    if text.strip() not in ("", title):
        yield article._replace(text=text, title=title)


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
            yield from cleaned(Document(start[1], "".join(body), start[2] or ""))
            start = None
        elif size <= limits.LINE_CHARACTERS:  # past the limit the article is skipped, so the rest is not kept
            body.append(line)
            size += len(line)
    if start:
        yield _unclosed(file, opened)


def _unclosed(file: TextFile, line: int) -> IrmieError:
    return IrmieError("the article has no </doc>", "Extract the dump again.", file.path, line)
