"""Run parts of the benchmark, and put each one's result between its `figures` markers in the docs."""

import argparse
import inspect
import re
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import (
    ablation,
    accuracy,
    documents,
    multir,
    python_api,
    review,
    scale,
    seeds,
    seeds_aimed,
    seeds_kernel,
    speed,
    verifier,
)
from benchmarks.common import ROOT

# Each function returns Markdown. It gets those of the command's options that it has parameters for.
PARTS: dict[str, Callable[..., str]] = {
    "accuracy-nyt": accuracy.run_nyt,
    "accuracy-wiki": accuracy.run_wiki,
    "accuracy-bio": accuracy.run_bio,
    "accuracy-documents": documents.run,
    "accuracy-hidden": accuracy.run_hidden,
    "accuracy-ablation": ablation.run,
    "review": review.run,
    "seeds-accuracy": seeds.run,
    "seeds-aimed": seeds_aimed.run,
    "seeds-kernel": seeds_kernel.run,
    "speed-verifier": verifier.run,
    "speed-wiki": speed.run_wiki,
    "speed-documents": speed.run_documents,
    "speed-multir": multir.run,
    "speed-large": scale.run_large,
    "speed-sql": scale.run_sql,
    "review-pages": scale.run_review_pages,
    "speed-kb": scale.run_kb,
    "speed-python": python_api.run,
    "speed-evaluate": scale.run_evaluate,
}


def fill(name: str, figures: str, pages: list[Path]) -> list[Path]:
    """Returns the pages that have a block of this name."""
    block = re.compile(rf"(<!-- figures: {re.escape(name)} -->\n).*?(?=<!-- /figures -->)", re.DOTALL)
    filled = []
    for page in pages:
        text, count = block.subn(lambda old: f"{old[1]}{figures.strip()}\n", page.read_text(encoding="utf-8"))
        if count:
            page.write_text(text, encoding="utf-8")
            filled.append(page)
    return filled


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets that docs/accuracy.md lists")
    parser.add_argument("parts", nargs="*", help=f"{', '.join(PARTS)}, or a first word of theirs (default: all)")
    parser.add_argument("--work", type=Path, help="keep the workdirs here, so that later parts reuse them")
    parser.add_argument("--no-docs", action="store_true", help="only print")
    parser.add_argument("--stock-spacy", type=shlex.split, help="the command (default: stock_spacy.py beside DATA)")
    parser.add_argument("--stock-every", type=int, help="stock spaCy reads every n-th document and scales its time")
    parser.add_argument("--java-multir", type=shlex.split, help="the command; see benchmarks/multir.py")
    parser.add_argument("--java-kernel", type=shlex.split, help="the command; see benchmarks/seeds_kernel.py")
    parser.add_argument("--kb-facts", type=int, help="the size of the synthetic KB (default: 5,000,000)")
    arguments = parser.parse_intermixed_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder")
    names: list[str] = []
    for word in arguments.parts or PARTS:
        matching = [word] if word in PARTS else [name for name in PARTS if name.startswith(f"{word}-")]
        names += matching or parser.error(f"there is no part {word!r}")

    with tempfile.TemporaryDirectory() as scratch:
        options = vars(arguments) | {
            "data": arguments.data.resolve(),
            "work": Path(arguments.work or scratch).resolve(),
        }
        options["work"].mkdir(parents=True, exist_ok=True)
        for name in dict.fromkeys(names):
            part = PARTS[name]
            figures = part(**{key: options[key] for key in inspect.signature(part).parameters if options.get(key)})
            print(f"## {name}\n\n{figures}\n", flush=True)
            if not arguments.no_docs and not fill(name, figures, [ROOT / "README.md", *ROOT.glob("docs/*.md")]):
                print(f"No page has the line <!-- figures: {name} -->.\n")


if __name__ == "__main__":
    main()
