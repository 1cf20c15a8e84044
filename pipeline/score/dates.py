"""A date that is only a vaguer form of another is no fact of its own: "1952" beside "1952-03-11"."""

import numpy as np
import pandas as pd

from pipeline.data.values import DATE, Value

_KEY = ["head", "relation", "value"]
_LAST_PART = r"-\d\d$"


def is_vaguer(facts: pd.DataFrame, likely: pd.DataFrame) -> np.ndarray:
    """Which facts follow from a more precise one of those `likely`. Both have their tail's id as a `value`."""
    dates = likely.loc[likely["value"].str.startswith(Value(DATE, "").id), _KEY]
    implied = []
    for _ in ("day", "month"):
        dates = dates[dates["value"].str.contains(_LAST_PART)]
        dates = dates.assign(value=dates["value"].str.replace(_LAST_PART, "", regex=True))
        implied.append(dates)
    return pd.MultiIndex.from_frame(facts[_KEY]).isin(pd.MultiIndex.from_frame(pd.concat(implied)))
