"""Names as they are compared: without case, accents, spacing or punctuation."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

_ASCII_MARK_OR_ACCENT = r"[^a-z0-9+#\x{80}-\x{2ff}\x{370}-\x{10ffff}]"
_NO_LETTER = r"[^\p{L}\p{N}\p{M}+#]"  # takes milliseconds to compile, and most names do not need it


def letters_of(names: Collection[str]) -> pa.Array:
    text = pc.utf8_lower(pc.utf8_normalize(pa.array(names, pa.large_string()), "NFKD"))
    text = pc.replace_substring_regex(text, _ASCII_MARK_OR_ACCENT, "")
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pc.replace_substring_regex(text, _NO_LETTER, "")
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
