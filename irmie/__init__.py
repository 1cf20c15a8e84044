"""irmie finds the facts that a knowledge base lacks in raw text.

result = irmie.expand("facts.csv", "text/", workdir="irmie-work")
result.new_facts
irmie.load("irmie-work").extract("Ann Lee runs Acme.")
"""

from irmie.shadowing import refuse_shadowed_packages

refuse_shadowed_packages()

from irmie.api import Model, Result, expand, load  # noqa: E402
from kb.errors import IrmieError  # noqa: E402

__all__ = ["IrmieError", "Model", "Result", "expand", "load"]
