import pytest

from kb.found import Sentence
from pipeline.report.reasons import carrying_words

SENTENCE = Sentence("", "To think that Ann, Bo's aunt, Moved to Oslo in 1990.", None, "14..17 39..43")


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        (["path: HEAD ↑ ‹nsubj› moved- ↓ ‹prep› to", "text: HEAD ,"], ["“Moved to”"]),
        (["text: HEAD ,"], ["a comma beside a name"]),
        (["path: ↑ ‹nsubj› * ↓ ‹attr›", "types: PERSON PLACE"], ["the way the sentence is built"]),
        (["text: TAIL in 0", "word, places after HEAD: aunt 3"], ["“aunt”", "“in 1990”"]),
        (["aunt ↓appos HEAD … TAIL", "HEAD 's TAIL"], ["“'s aunt”"]),
    ],
)
def test_features_become_the_sentences_own_words(features, expected):
    assert carrying_words(features, SENTENCE) == expected


def test_the_document_model_is_a_reason_with_no_words_of_the_sentence():
    sentence = Sentence("d", "Ann hired the whole of Acme.", 0.9, "0..3 23..27")
    assert carrying_words(["on the path: hired-", "the whole document"], sentence) == ["“hired”", "the whole document"]
