"""The shape of the code, as docs/architecture.md describes it."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import networkx as nx

ROOT = Path(__file__).parents[1]
# Each may import only those before it.
LAYERS = """kb pipeline.code_digest pipeline.compiled pipeline.console pipeline.hub pipeline.data pipeline.text
pipeline.annotate pipeline.values pipeline.terms
pipeline.link pipeline.label pipeline.features pipeline.learn pipeline.score pipeline.seeds pipeline.verify
pipeline.model pipeline.report pipeline.job pipeline.extract pipeline.evaluate pipeline.review
irmie irmie_spacy tasks""".split()  # noqa: SIM905
FILES = [
    ROOT / "irmie_spacy.py",
    *(p for top in ("irmie", "kb", "pipeline", "tasks") for p in (ROOT / top).rglob("*.py")),
]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path.read_text("utf-8")
    for path in FILES
}


def imports(source):
    """Wherever they stand: in functions and under TYPE_CHECKING too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "a relative import"
            yield from (name if (name := f"{node.module}.{a.name}") in SOURCES else node.module for a in node.names)


GRAPH = nx.DiGraph(
    [(module, name) for module, source in SOURCES.items() for name in imports(source) if name in SOURCES]
)


def layer(module):
    (position,) = (at for at, name in enumerate(LAYERS) if f"{module}.".startswith(f"{name}."))
    return position


def matching(pattern):
    return {module for module, source in SOURCES.items() if re.search(pattern, source)}


def test_imports_run_one_way():
    assert [(module, imported) for module, imported in GRAPH.edges if layer(imported) > layer(module)] == []
    assert list(nx.simple_cycles(GRAPH)) == []


def test_no_string_stands_in_for_an_import_of_ours():
    assert matching(r"pkgutil|__import__|import_module") == {"pipeline.text.binary"}  # for optional libraries


def test_all_sql_is_in_kb():
    assert {module.split(".")[0] for module in matching(r"exec_driver_sql|\.execute\(|read_sql|\bSELECT\b")} == {"kb"}


def test_every_loop_is_compiled_through_the_cache_that_sees_its_imports():
    assert matching(r"\bn?jit\(") == {"pipeline.compiled"}


def test_a_class_name_has_one_meaning():
    homes = defaultdict(set)
    for module, source in SOURCES.items():
        for name in re.findall(r"^class ([A-Z]\w*)", source, re.MULTILINE):
            homes[name].add(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}
