"""Names as they are compared: without case, accents, spacing or punctuation."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc


def letters_of(names: Collection[str]) -> pa.Array:
    text = pc.utf8_lower(pc.utf8_normalize(pa.array(names, pa.large_string()), "NFKD"))
    text = pc.replace_substring_regex(text, r"[^\p{L}\p{N}\p{M}+#]|[\x{300}-\x{36f}]", "")
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
