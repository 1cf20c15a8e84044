"""Spot the spans that may be no whole name."""

import numpy as np

from pipeline.data.tokens import Tokens
from pipeline.link.lexicon import CAPITAL, GROUP, NAME, ORG, PERSON, UPPER
from pipeline.link.span_table import Spans
from pipeline.link.spellings import count_in
from pipeline.link.words import COMMON, GLUE, MARK, OPENING, PARTICLE, STOP, Words


def may_be_broken(spans: Spans, tokens: Tokens, words: Words) -> np.ndarray:
    """Spans that look like part of a longer name, a job title or a subject of study, or letters after a name."""
    first, end, kind = (spans[column] for column in ("first", "end", "type"))
    flags = np.append(words.flags, [OPENING] * 3)  # to look past the last token
    proper = flags & (CAPITAL | OPENING | STOP) == CAPITAL

    # "Royal Society" in "Royal Society of Arts".
    joined = np.append(tokens.lower.isin({"of", "for", "and", "&", "on", "-"}), False)[end]
    common_next = flags[end + 1] & (COMMON | STOP) > 0
    goes_on = (kind == ORG) & joined & common_next & (proper[end + 1] | proper[end + 2])

    after_title = (kind == PERSON) & (flags[first - 1] & COMMON > 0)  # "Mayor Ann Lee"
    starts_earlier = (proper[first - 1] & ~after_title) | (flags[first - 1] & (GLUE | PARTICLE) > 0)
    cut_short = goes_on | proper[end] | starts_earlier

    only_common_words = (count_in(~words.has(COMMON | MARK | STOP), first, end) == 0) & (end - first < 4)
    bare_letters = (flags[end - 1] & UPPER > 0) & (end - first == 1)  # "OBE"
    no_name = only_common_words | bare_letters | (kind == GROUP)
    return (cut_short | no_name) & ~spans["marked"] & ~spans["is_title"] & (kind <= NAME)
