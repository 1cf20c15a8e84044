import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.data.arrays import find
from pipeline.link.keys import name_keys, span_keys
from pipeline.link.spellings import SpellingIndex, longest_from_left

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


WORDS = st.lists(st.sampled_from(["a", "b", "ab", ","]), min_size=1, max_size=9)


@seeded
@given(WORDS, st.sets(st.text("ab", min_size=1, max_size=3), min_size=1), st.integers(0, 9))
def test_spellings_are_found_as_by_trying_every_run(words, spellings, second_sentence):
    sentence = (np.arange(len(words)) >= second_sentence).astype(np.int32)
    runs = [(a, b) for a in range(len(words)) for b in range(a + 1, min(a + 3, len(words)) + 1)]
    wanted = [
        (a, b)
        for a, b in runs
        if "".join(words[a:b]).replace(",", "") in spellings
        and "," not in (words[a], words[b - 1])
        and sentence[a] == sentence[b - 1]
    ]
    first, end, _ = SpellingIndex(np.sort(name_keys(sorted(spellings))[0])).match(*name_keys(words), sentence, 3)
    assert list(zip(first, end, strict=True)) == wanted
    taken = []
    for a, b in sorted(wanted, key=lambda run: (run[0], -run[1])):
        if not taken or a >= taken[-1][1]:
            taken.append((a, b))
    assert [wanted[row] for row in longest_from_left(first, end)] == taken
