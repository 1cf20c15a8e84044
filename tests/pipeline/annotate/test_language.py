import pytest
from spacy.util import get_lang_class

from pipeline.annotate.language import are_foreign

TEXTS = {
    "en": "The mill was sold to a rival in the spring, and it has been closed since then because of the flood.",
    "de": "Die Mühle wurde im Frühjahr an einen Rivalen verkauft, und sie ist seit dem Hochwasser geschlossen.",
    "fr": "Le moulin a été vendu au printemps à un rival, et il est fermé depuis la crue de la rivière.",
    "es": "El molino fue vendido a un rival en la primavera, y está cerrado desde que hubo una inundación.",
    "ru": "Мельница была продана весной, и с тех пор она закрыта, потому что там было наводнение.",  # noqa: RUF001
    "zh": "这家 Harbex 工厂在春天被卖给了竞争对手。",
}
TERSE_ENGLISH = [
    "Harbex buys Penbury",
    "Jan van der Berg met Piet de Vries",
    "Li Wei (李伟) founded Harbex.",
    "Harbex makes these.\n" + "- hempen rope\n- tarred twine\n- waxed sailcloth\n" * 30,
    "Naloxone reverses clonidine-induced hypotension, bradycardia, miosis, xerostomia.",
    "THE MILL WAS SOLD TO A RIVAL",
    "12 345",
]


def foreign(texts, language="en"):
    return are_foreign(texts, get_lang_class(language).Defaults.stop_words, min_words=60)


@pytest.mark.parametrize("own", ["en", "de", "ru", "zh"])
def test_each_text_is_judged_on_its_own(own):
    assert foreign(list(TEXTS.values()), own) == [language != own for language in TEXTS]


@pytest.mark.parametrize("text", TERSE_ENGLISH)
def test_a_lack_of_stop_words_is_not_another_language(text):
    assert foreign([text]) == [False]


def test_short_texts_follow_the_others_only_if_they_lean_that_way():
    texts = [*[TEXTS["de"]] * 50, TEXTS["de"].upper(), "Helga leitet die Firma.", TEXTS["en"], "Harbex buys Penbury"]
    assert foreign(texts)[-4:] == [True, True, False, False]


def test_a_pipeline_for_many_languages_reads_them_all():
    assert not any(foreign(list(TEXTS.values()), "xx"))
