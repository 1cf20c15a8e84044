"""Documents from PDF, Word and spaCy DocBin files."""

import importlib
import logging
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.files import check_size, read_whole
from pipeline.data.documents import Document, Mark
from pipeline.text.pages import join_pages


def _optional(module: str, path: Path) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        remedy = 'Install it: pip install ".[documents]" in your clone of irmie.'
        raise IrmieError("PDF and Word files need an optional extra", remedy, path) from None


def _from_pdf(name: str, path: Path) -> Iterator[Document]:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it logs each flaw that it repairs
    pages, unpacked = [], 0
    for page in _optional("pypdf", path).PdfReader(read_whole(path)).pages:
        contents = page.get_contents()
        unpacked += 0 if contents is None else len(contents.get_data())
        check_size(path, unpacked, path.stat().st_size, limits.WHOLE_FILE_BYTES)
        pages.append(page.extract_text().strip())
    if not any(pages):
        raise IrmieError("the PDF has no text, only images", "Run OCR on it first.", path)
    yield Document(name, join_pages(pages))


def _from_word(name: str, path: Path) -> Iterator[Document]:
    """Paragraphs and table cells, then footnotes and endnotes, with tracked changes accepted."""
    docx = _optional("docx", path)
    file = docx.Document(read_whole(path))
    body = list(_paragraphs(file.element.body))
    note_parts = [
        link.target_part
        for kind in ("/footnotes", "/endnotes")
        for link in file.part.rels.values()
        if link.reltype.endswith(kind)
    ]
    notes = [paragraph for part in note_parts for paragraph in _paragraphs(docx.oxml.parse_xml(part.blob))]
    title = body[0][0] if body and body[0][1] in ("Title", "Heading1") else ""
    yield Document(name, "\n\n".join(text for text, _ in body + notes), title)


def _paragraphs(part: Any) -> Iterator[tuple[str, str | None]]:
    """The text and the style of each paragraph that has text."""
    for paragraph in part.iter(f"{{{part.nsmap[part.prefix]}}}p"):
        # Word stores a text box twice, the second time as a fallback for older versions.
        if not paragraph.xpath("ancestor::*[local-name()='Fallback']"):
            runs = paragraph.xpath("w:r | *[not(self::w:del or self::w:moveFrom or self::w:r)]//w:r")
            if text := "".join(run.text for run in runs).replace("\xad", "").strip():
                yield text, paragraph.style


def _from_docbin(name: str, path: Path) -> Iterator[Document]:
    """A document's entities, if it has any, become its marks."""
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    packed = read_whole(path).getvalue()
    inflater, pending, unpacked = zlib.decompressobj(), packed, 0
    while pending and not inflater.eof:  # spaCy would unpack it with no limit
        unpacked += len(inflater.decompress(pending, limits.PACKING_FREE_BYTES))
        check_size(path, unpacked, len(packed), limits.WHOLE_FILE_BYTES * 4)
        pending = inflater.unconsumed_tail
    for number, doc in enumerate(DocBin(store_user_data=True).from_bytes(packed).get_docs(Vocab()), 1):
        marks = tuple(Mark(span.start_char, span.end_char, span.kb_id_, span.label_) for span in doc.ents)
        id_, title = doc.user_data.get("id", f"{name}:{number}"), doc.user_data.get("title", "")
        yield Document(str(id_), doc.text, str(title), marks)


READERS: dict[str, Callable[[str, Path], Iterator[Document]]] = {
    ".pdf": _from_pdf,
    ".docx": _from_word,
    ".spacy": _from_docbin,
}
