"""Where the data sets' files are, and Markdown tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]


def inputs(data: Path, name: str) -> dict[str, str]:
    """The `corpus`, `facts` and perhaps `entities` and `relations` of a data set."""
    if name == "large":
        return inputs(data, "wiki") | {"corpus": str(data / name)}
    if name == "wiki-20":
        return {"corpus": inputs(data, "wiki")["corpus"], "facts": str(data / "wiki" / "facts-20.csv")}
    if name == "wiki-statements":
        return {"corpus": inputs(data, "wiki")["corpus"], "relations": str(data / "wiki" / "relations.csv")}
    found = {kind: str(path) for kind in ("corpus", "facts", "entities") for path in (data / name).glob(f"{kind}.*")}
    if name == "deals":
        found["relations"] = str(data / name / "relations.csv")
    if name == "side-effects":
        found["corpus"] = inputs(data, "bio")["corpus"]
    if not {"corpus", "facts"} <= found.keys():
        raise SystemExit(f"{data / name} needs a corpus and facts")
    return found


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
        return str(value).replace("|", r"\|")

    lines = [header, ["---", *["--:"] * (len(header) - 1)], *([*map(cell, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
