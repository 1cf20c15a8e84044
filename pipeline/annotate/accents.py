"""Compose accents that are stored apart from their letters, as macOS and many PDFs store them."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

_MARKS = "".join(chr(code) for code in range(0x300, 0x3100) if unicodedata.category(chr(code)).startswith("M"))
_MARKED_LETTER = re.compile(f"\\S[{_MARKS}\u1160-\u11ff]+")  # Korean syllables are taken apart too


class Composed(NamedTuple):
    text: str
    absorbed: list[int]  # for each character that is gone, the offset in `text` of the letter that took it in

    def as_given(self, offsets: np.ndarray) -> np.ndarray:
        """Offsets into `text`, as offsets into the text before it was composed."""
        return offsets + np.searchsorted(self.absorbed, offsets) if self.absorbed else offsets


def compose(text: str) -> Composed:
    absorbed: list[int] = []

    def compose_letter(letter: re.Match[str]) -> str:
        composed = unicodedata.normalize("NFC", letter[0])
        lost = len(letter[0]) - len(composed)
        absorbed.extend([letter.start() - len(absorbed)] * lost)
        return composed if lost > 0 else letter[0]

    if not unicodedata.is_normalized("NFC", text):
        text = _MARKED_LETTER.sub(compose_letter, text)
    return Composed(text, absorbed)
