"""A version for a piece of irmie's code: a digest of it, and of all of irmie that it imports.

It is taken from the bytecode, which Python keeps on disk. So nothing is imported, and comments do not count.
"""

import dis
from collections.abc import Iterator
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.metadata import distributions
from pathlib import Path
from types import CodeType

import xxhash

_ROOT = Path(__file__).parents[1]
_PACKAGES = ("kb.", "pipeline.")


def digest(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())


@cache
def library_versions(*names: str) -> list[str | None]:
    """None for one that is not installed."""
    return [next((found.version for found in distributions(name=name)), None) for name in names]


@cache
def code_digest(code: CodeType) -> str:
    """For a function's code, this covers the imports in its body, but not those at the top of its file."""
    return digest(_contents(code), [_module_contents(name) for name in sorted(imported_modules(code))])


@cache
def module_code(name: str) -> CodeType:
    code = SourceFileLoader(name, str(_source(name))).get_code(name)
    assert code
    return code


def imported_modules(code: CodeType) -> set[str]:
    """The modules of irmie that the code imports, directly or through others, at the top or inside functions."""
    found: set[str] = set()
    waiting = [code]
    while waiting:
        new = _direct_imports(waiting.pop()) - found
        found |= new
        waiting += map(module_code, new)
    return found


@cache
def _direct_imports(code: CodeType) -> frozenset[str]:
    """`from a.b import c` leaves the names "a.b" and "c" in the bytecode. Either a.b or a.b.c is the module."""
    names = {name for block in _blocks(code) for name in block.co_names}
    ours = {name for name in names if f"{name}.".startswith(_PACKAGES)}
    packages = {name for name in ours if not _source(name).is_file()}
    inside = {f"{package}.{name}" for package in packages for name in names}
    return frozenset(name for name in ours | inside if _source(name).is_file())


def _source(name: str) -> Path:
    return _ROOT / f"{name.replace('.', '/')}.py"


def _blocks(code: CodeType) -> Iterator[CodeType]:
    """The code, and the functions and classes that it defines."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _blocks(constant)


@cache
def _module_contents(name: str) -> str:
    return _contents(module_code(name))


def _contents(code: CodeType) -> str:
    parts = [(_steps(block), block.co_exceptiontable, block.co_names, block.co_varnames) for block in _blocks(code)]
    return digest(parts)


def _steps(block: CodeType) -> list[object]:
    """Its instructions and constants. A class also stores the number of its first line, which a comment would move."""
    if "__firstlineno__" not in block.co_names:
        return [block.co_code, *map(_stable, block.co_consts)]
    steps: list[object] = [(step.opname, _stable(step.argval)) for step in dis.get_instructions(block)]
    del steps[steps.index(("STORE_NAME", "__firstlineno__")) - 1]
    return steps


def _stable(constant: object) -> object:
    """The constant in a form that prints alike in every process."""
    if isinstance(constant, frozenset):
        return sorted(map(repr, constant))
    return constant.co_name if isinstance(constant, CodeType) else constant
