"""Documents from plain text."""

from collections.abc import Iterator

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.files import BAD_BYTES, BLOCK, SAVE_AS_UTF8, UNDECODED, TextFile
from pipeline.data.documents import Document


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
