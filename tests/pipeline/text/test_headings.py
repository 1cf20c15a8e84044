import pytest

from pipeline.text.corpus import read_corpus
from pipeline.text.headings import heading_of
from pipeline.text.in_memory import read_texts


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Ann Lee\n\nAnn Marit Lee is a cook.", "Ann Lee"),
        ("\r\nAnn Lee (cook)\r\n\r\nAnn Lee is a cook.", "Ann Lee (cook)"),
        ("Bolt Inc.\n=========\nBolt Inc. makes nuts.", "Bolt Inc."),
        ("Chapter 1\n\nShe left Leeds.", ""),
        ("Ann Lee,\n\nAnn Lee is your name.", ""),
        ("Ann Lee\nAnn Lee is a cook.", ""),
        ("Ann Lee", ""),
    ],
)
def test_a_first_line_is_the_title_if_the_text_repeats_it(text, title):
    assert heading_of(text) == title


def test_files_and_strings_get_the_same_title_and_a_given_one_stays(tmp_path):
    text = "Ann Lee\n\nAnn Lee is a cook."
    (tmp_path / "a.txt").write_text(text)
    documents = [*read_corpus(str(tmp_path)), *read_texts([text, {"text": text, "title": "Cooks"}])]
    assert [document.title for document in documents] == ["Ann Lee", "Ann Lee", "Cooks"]


def test_a_long_run_of_blank_lines_is_passed_once():
    assert heading_of("Ann Lee" + "\n" * 500_000) == ""
