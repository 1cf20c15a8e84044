"""Names as they are compared: without case, accents, spacing or punctuation."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

_NO_LETTER = r"[^\p{L}\p{N}\p{M}+#]|[\x{300}-\x{36f}]"
_NO_ASCII_LETTER = "[^a-z0-9+#]"  # the same for ASCII, without the milliseconds that compiling Unicode's classes takes


def letters_of(names: Collection[str]) -> pa.Array:
    text = pc.utf8_lower(pc.utf8_normalize(pa.array(names, pa.large_string()), "NFKD"))
    is_ascii = pc.all(pc.string_is_ascii(text), min_count=0).as_py()
    text = pc.replace_substring_regex(text, _NO_ASCII_LETTER if is_ascii else _NO_LETTER, "")
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
