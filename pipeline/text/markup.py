"""Documents from HTML and Markdown files, without what is not their content."""

import re
from typing import Any

import webencodings

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.files import BAD_BYTES, SAVE_AS_UTF8, UNDECODED, TextFile, open_bytes, suffix
from pipeline.data.documents import Document
from pipeline.text.prose import BLOCK_TAGS, prose

MARKDOWN_SUFFIXES = (".md", ".markdown")

# Not <head>: where a page has no <body> tag, lxml may put the content there.
_NOT_PROSE = "title script style noscript template svg iframe nav aside footer button select textarea dialog rt rp"
_FURNITURE = "nav navbar navigation navbox menu sidebar footer breadcrumb breadcrumbs cookie cookies advert"
_BOILERPLATE = " | ".join(
    [
        *(f"//{tag}" for tag in _NOT_PROSE.split()),
        "//header[not(ancestor::article or ancestor::main)]",
        "//*[@hidden or @aria-hidden='true']",
        "//*[name()='ix:header']",  # a filing's data for machines
        "//*[contains(@class, 'headerlink') or contains(@class, 'mw-editsection')]",  # a heading's "¶" or "[edit]"
        *(f"//*[@role='{role}']" for role in ("navigation", "banner", "contentinfo", "complementary", "search")),
    ]
)
_FURNITURE_NAME = re.compile(
    rf"(?:^| )(?:(?:site|page|main|top)-)?(?:{_FURNITURE.replace(' ', '|')})(?:-banner|-notice)?(?: |$)"
)
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"---\r?\n(\w[\w -]*:.*?)\n---\r?\n", re.DOTALL)


def is_html(file: TextFile) -> bool:
    by_name = suffix(file.path) in (".html", ".htm", ".xhtml")
    return by_name or file.sample.lstrip()[:20].lower().startswith(("<!doctype html", "<html"))


def from_html(name: str, file: TextFile) -> Document:
    page = _parse(_as_declared(_read(file), file), file)
    in_head = _first_text(page, "//title")
    in_header = _first_text(page, "//h1")
    named = [element for element in page.xpath("//*[@class or @id]") if _is_furniture(element)]
    for element in page.xpath(_BOILERPLATE) + named:
        if element.getparent() is not None:
            element.clear(keep_tail=True)
    title = _first_text(page, "(//main | //article)//h1") or _first_text(page, "//h1[not(ancestor::header)]")
    content = page.xpath("//main | //*[@role='main']")
    return Document(name, prose(content[0] if len(content) == 1 else page), title or in_head or in_header)


def _as_declared(source: str, file: TextFile) -> str:
    """The page in the charset that its <meta> names. Sound UTF-8 stays: an editor that converts a page leaves the tag.

    lxml finds the tag but does not decode, as it stops without a word at the first GBK letter of a "gb2312" page.
    """
    if file.stream.encoding.lower().startswith("utf") and not UNDECODED.search(source):
        return source
    with open_bytes(file.path) as stream:
        content = stream.read()
    page = _parse(content.decode("latin-1"), file)
    in_content_type = _CHARSET.findall(" ".join(page.xpath("//meta[@http-equiv]/@content")))
    for label in [*page.xpath("//meta/@charset"), *in_content_type]:
        if (declared := webencodings.lookup(label)) and not declared.name.startswith("utf"):
            return declared.codec_info.decode(content, "surrogateescape")[0]
    return source


def _is_furniture(element: Any) -> bool:
    """By its class or id. An inline element is part of a sentence, whatever it is called."""
    names = f"{element.get('class', '')} {element.get('id', '')}".lower()
    if element.tag not in BLOCK_TAGS or element.tag == "body" or not _FURNITURE_NAME.search(names):
        return False
    return not element.xpath(".//main | .//article | .//h1")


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
    return Document(name, prose(page), title)


def _read(file: TextFile) -> str:
    source = file.stream.read(limits.MARKUP_CHARACTERS + 1)
    if len(source) > limits.MARKUP_CHARACTERS:
        raise IrmieError(f"it is over the limit of {limits.MARKUP_CHARACTERS:,} characters", "Split it.", file.path)
    return source


def _parse(source: str, file: TextFile) -> Any:
    from lxml import etree

    if UNDECODED.search(source):
        raise IrmieError(f"it has {BAD_BYTES}", SAVE_AS_UTF8, file.path)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(source.encode(), parser) if source.strip() else None
    if page is None:
        raise IrmieError("it has no text", "Delete it.", file.path)
    return page


def _first_text(page: Any, path: str) -> str:
    return " ".join(page.xpath(f"string({path})").split())
