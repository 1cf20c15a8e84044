import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.link.keys import find, name_keys, span_keys

seeded = settings(derandomize=True, deadline=None, max_examples=60)


@seeded
@given(st.lists(st.text("abZé9Ж-.'", min_size=1, max_size=6), min_size=1, max_size=6))
def test_the_key_of_any_run_of_tokens_is_that_of_its_text(tokens):
    first, end = np.array([(a, b) for b in range(len(tokens) + 1) for a in range(b)]).T.copy()
    whole = name_keys([" ".join(tokens[a:b]) for a, b in zip(first, end, strict=True)])[0]
    assert span_keys(*name_keys(tokens), first, end).tolist() == whole.tolist()


def test_only_letters_and_digits_and_their_order_count():
    assert len(set(name_keys(["Zoë O'Harra", "ZOE OHARRA", "zoe_o’harra."])[0])) == 1
    assert len(set(name_keys(["Mill 12", "Mill 21", "Mill", "12 Mill"])[0])) == 4
    assert name_keys(["", "..."])[0].tolist() == [0, 0]


@seeded
@given(st.lists(st.integers(0, 9)).map(sorted))
def test_find_gives_the_first_position(keys):
    wanted = [keys.index(key) if key in keys else -1 for key in range(-1, 11)]
    assert find(np.array(keys, int), np.arange(-1, 11)).tolist() == wanted
