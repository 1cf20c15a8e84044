"""irmie's packages `kb` and `pipeline` have common names, and Python prefers a file in the user's own folder."""

from importlib.util import find_spec
from pathlib import Path


def refuse_shadowed_packages() -> None:
    for name in ("kb", "pipeline"):
        spec, ours = find_spec(name), Path(__file__).parents[1] / name
        place = Path(spec.origin or next(iter(spec.submodule_search_locations or ()), "")) if spec else ours
        place = place.parent if place.name == "__init__.py" else place
        if place.resolve() != ours.resolve():
            raise ImportError(f"{place} hides irmie's own package {name!r}. Rename it, or run from another folder.")
