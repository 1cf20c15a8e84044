from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.link.span_table import Spans

RUNS = st.lists(st.tuples(st.integers(0, 20), st.integers(1, 4)).map(lambda run: (run[0], sum(run))), max_size=6)


def spans_of(runs, **columns):
    return Spans.of(len(runs), first=[first for first, _ in runs], end=[end for _, end in runs], **columns)


@settings(derandomize=True, deadline=None)
@given(RUNS, RUNS)
def test_spans_give_way_to_those_that_overlap_them(runs, others):
    clear = [(first, end) for first, end in runs if all(end <= a or b <= first for a, b in others)]
    found = spans_of(runs).displaced_by(spans_of(others, given_id="x"))
    expected = [(*run, "") for run in clear] + [(*run, "x") for run in others]
    assert list(zip(found["first"], found["end"], found["given_id"], strict=True)) == expected
