from pipeline.annotate.parse import annotate
from pipeline.data.documents import Document
from pipeline.terms.examples import stated_examples
from pipeline.terms.phrases import find_phrases


def test_phrases_are_nouns_with_their_modifiers_but_no_participle(nlp):
    tokens = annotate([Document("d", "They saw rust-induced acute pipe failure. Steel won.")], nlp)
    ending = {text for text in find_phrases(tokens)["text"] if text.endswith(("failure", "steel"))}
    assert ending == {"failure", "pipe failure", "acute pipe failure", "steel"}


def test_the_text_gives_examples_of_a_type_that_is_only_named(nlp):
    text = "They mine metals such as copper, zinc and tin. Nickel is a metal. They sell fruit such as apples."
    tokens = annotate([Document("d", text)], nlp)
    assert set(stated_examples(find_phrases(tokens), tokens, ["Metal"])["text"]) == {"copper", "zinc", "tin", "nickel"}
