"""The prose of HTML and Markdown files. Blocks are parted by blank lines, which end sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.files import BAD_BYTES, SAVE_AS_UTF8, UNDECODED, TextFile, suffix
from pipeline.data.documents import Document

MARKDOWN_SUFFIXES = (".md", ".markdown")

_INLINE = """a abbr b bdi bdo big cite code data del dfn em font i img ins kbd mark nobr q s samp small span strike
strong sub sup time tt u var wbr script style noscript svg button"""
_INLINE_TAGS = frozenset(_INLINE.split())
_NOT_PROSE = "head script style noscript template svg iframe nav aside footer button select textarea dialog"
_FURNITURE = "nav navbar navigation navbox menu sidebar footer breadcrumb breadcrumbs cookie cookies advert reference"
_BOILERPLATE = " | ".join(
    [
        *(f"//{tag}" for tag in _NOT_PROSE.split()),
        "//header[not(ancestor::article or ancestor::main)]",
        "//*[@hidden or @aria-hidden='true']",
        *(f"//*[@role='{role}']" for role in ("navigation", "banner", "contentinfo", "complementary", "search")),
    ]
)
_FURNITURE_NAME = re.compile(
    rf"(?:^| )(?:(?:site|page|main|top)-)?(?:{_FURNITURE.replace(' ', '|')})(?:-banner|-notice)?(?: |$)"
)
_FRONT_MATTER = re.compile(r"---\r?\n(\w[\w -]*:.*?)\n---\r?\n", re.DOTALL)


def is_html(file: TextFile) -> bool:
    by_name = suffix(file.path) in (".html", ".htm", ".xhtml")
    return by_name or file.sample.lstrip()[:20].lower().startswith(("<!doctype html", "<html"))


def from_html(name: str, file: TextFile) -> Document:
    page = _parse(_read(file), file)
    title = _first_text(page, "(//main | //article)//h1") or _first_text(page, "//h1[not(ancestor::header)]")
    title = title or _first_text(page, "//title") or _first_text(page, "//h1")
    named = [e for e in page.xpath("//body//*[@class or @id]") if _is_furniture(e)]
    for element in page.xpath(_BOILERPLATE) + named:
        if element.getparent() is not None:
            element.clear(keep_tail=True)
    content = page.xpath("//main | //*[@role='main']")
    return Document(name, _prose(content[0] if len(content) == 1 else page), title)


def _is_furniture(element: Any) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}".lower()
    return bool(_FURNITURE_NAME.search(names)) and not element.xpath(".//main | .//article | .//h1")


def from_markdown(name: str, file: TextFile) -> Document:
    from markdown_it import MarkdownIt

    source = _read(file)
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
    page = _parse(MarkdownIt().enable("table").render(source), file)
    for element in page.xpath("//pre | //script | //style"):
        element.clear(keep_tail=True)
    declared = re.search(r"^title:(.*)", front[1], re.MULTILINE) if front else None
    title = declared[1].strip().strip("\"'") if declared else _first_text(page, "//h1 | //h2 | //h3")
    return Document(name, _prose(page), title)


def _read(file: TextFile) -> str:
    source = file.stream.read(limits.MARKUP_CHARACTERS + 1)
    if len(source) > limits.MARKUP_CHARACTERS:
        raise IrmieError(f"it is over the limit of {limits.MARKUP_CHARACTERS:,} characters", "Split it.", file.path)
    if UNDECODED.search(source):
        raise IrmieError(f"it has {BAD_BYTES}", SAVE_AS_UTF8, file.path)
    return source


def _parse(source: str, file: TextFile) -> Any:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(source.encode(), parser) if source.strip() else None
    if page is None:
        raise IrmieError("it has no text", "Delete it.", file.path)
    return page


def _first_text(page: Any, path: str) -> str:
    return " ".join(page.xpath(f"string({path})").split())


def _prose(root: Any) -> str:
    blocks = (" ".join(block.split()) for block in "".join(_pieces(root)).split("\0"))
    return "\n\n".join(filter(None, blocks))


def _pieces(root: Any) -> Iterator[str]:
    """The text in order, with a NUL at each edge of a block."""
    from lxml import etree

    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag not in _INLINE_TAGS:
            yield "\0"
        if event == "start":
            yield element.text or ""
        elif element is not root:
            yield element.tail or ""
