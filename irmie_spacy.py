"""Registers `nlp.add_pipe("irmie")`.

spaCy imports this file, through an entry point, in every program that uses spaCy. So it stands apart from the package
`irmie`, and imports that only when the component is asked for.
"""

from typing import Any

from spacy.language import Language


@Language.factory("irmie", default_config={"workdir": "irmie-work", "min_score": None}, assigns=["doc._.facts"])
def make_component(nlp: Language, name: str, workdir: Any, min_score: float | None) -> Any:
    from irmie.component import FactFinder

    return FactFinder(workdir, min_score)
