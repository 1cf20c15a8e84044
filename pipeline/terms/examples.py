"""Names of a type that the user only names, from where the text itself says what they are (Hearst 1992)."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from pipeline.data.tokens import SUBJECTS, Tokens

_LIST_LENGTH = 8


def stated_examples(phrases: pd.DataFrame, tokens: Tokens, type_names: Collection[str]) -> pd.DataFrame:
    """`text` and `type` for X in "metals such as X and Y", "the metal X", "X, a metal" and "X is a metal"."""
    head, dep, found = tokens.head, tokens.dep, [pd.DataFrame({"text": [], "type": []})]
    longest = phrases.sort_values("first").drop_duplicates("end")
    for name in type_names:
        noun = name.lower().replace("_", " ").split()[-1]
        is_type = tokens.lower.isin({noun, f"{noun}s", f"{noun}es", f"{noun[:-1]}ies"})
        is_predicate = np.bincount(head[is_type & dep.isin({"attr"})], minlength=len(tokens)) > 0
        example = tokens.lower.isin({"as", "including", "like"})[head] & is_type[head[head]] & dep.isin({"pobj"})
        example |= dep.isin({"appos"}) & is_type[head] | dep.isin(SUBJECTS) & is_predicate[head]
        example[head[is_type & dep.isin({"appos"})]] = True
        for _ in range(_LIST_LENGTH):
            example |= dep.isin({"conj"}) & example[head]
        found.append(longest.loc[(example & ~is_type)[longest["end"] - 1], ["text"]].assign(type=name))
    return pd.concat(found)
