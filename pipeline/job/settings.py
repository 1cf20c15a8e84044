"""Everything that a user can set, checked before any work starts."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from kb.errors import IrmieError
from kb.readers.sources import redact
from pipeline.verify.source import DEFAULT_VERIFIER, NO_VERIFIER

SYSTEMS = ("default", "multir", "irmie", "multirlex", "irmielex")
SEED_SYSTEMS = ("default", "ssk-mil", "ssk-t1", "bw-mil")
EXAMPLE = Path(__file__).parent.parent / "example"
TUNE = "tune"
IN_MEMORY = "-irmie-in-memory"  # ends the name of the temporary folder with the inputs that were given as objects
TABLES = ("facts", "entities", "seeds", "relations")
SOURCES = (*TABLES, "corpus")
_PATHS = (*SOURCES, "workdir", "spacy_model", "verifier")


@dataclass(frozen=True)
class Settings:
    """docs/settings.md describes each. With `seeds` the job learns from them, and otherwise from `facts`."""

    corpus: str
    facts: str = ""
    entities: str = ""
    seeds: str = ""
    relation: str = ""
    workdir: str = "irmie-work"
    system: str = "default"
    feedback_threshold: float | str | None = None
    accept_score: float | None = None
    signatures: str = ""
    columns: str = ""
    spacy_model: str = "en_core_web_sm"
    processes: int = 0
    dask_scheduler: str = ""
    hidden_share: float = 0.0
    parameters: str = ""
    relations: str = ""
    verifier: str = DEFAULT_VERIFIER
    max_checks: int | None = None

    def __post_init__(self) -> None:
        for name in _PATHS:
            value = getattr(self, name)
            if not isinstance(value, str | os.PathLike):
                remedy = "Give a path. `irmie.expand` also takes DataFrames and lists."
                raise IrmieError(f"a {type(value).__name__} cannot be used here", remedy, f"--{name.replace('_', '-')}")
            object.__setattr__(self, name, os.fspath(value))
        systems = SEED_SYSTEMS if self.seeds else SYSTEMS
        if self.system not in systems:
            raise IrmieError(f"there is no system {self.system!r}", f"Choose from {', '.join(systems)}.", "--system")
        if self.feedback_threshold != TUNE:
            check_share(self.feedback_threshold, "--feedback-threshold")
        check_share(self.accept_score, "--accept-score")
        check_share(self.hidden_share, "--hidden-share")
        if self.hidden_share == 1:
            raise IrmieError("that would leave no facts to learn from", "Give a share such as 0.2.", "--hidden-share")
        if not isinstance(self.processes, int) or self.processes < 0:
            raise IrmieError(f"{self.processes!r} is not a count", "Give 1 or more, or 0 for all cores.", "--processes")
        if not self.corpus:
            raise IrmieError("no text was given", "Name a file or folder.", "--corpus")
        if self.seeds and not self.relation:
            raise IrmieError("the relation has no name", "Say what the seeds are examples of.", "--relation")
        if self.max_checks is not None and (not isinstance(self.max_checks, int) or self.max_checks < 0):
            raise IrmieError(f"{self.max_checks!r} is not a count", "Give one such as 50000.", "--max-checks")
        if self.relations and not (self.facts or self.seeds or self.uses_verifier):
            raise IrmieError(
                "without facts, only a verifier can teach a relation",
                "Give --facts too, or use the default system with a verifier.",
                "--relations",
            )
        assignments(self.columns, "--columns", "head=company,text=body")
        assignments(self.signatures, "--signatures", "supplies=ORG:ORG,made_in=THING:PLACE")
        assignments(self.parameters, "--parameters", "extractor.penalty=5,scorer.consistent=false")

    @classmethod
    def with_defaults(cls, **values: Any) -> Settings:
        """With no input at all, the bundled example, in a workdir of its own."""
        if not set(SOURCES) & values.keys():
            inputs = {"corpus": "corpus.jsonl", "facts": "facts.tsv", "entities": "entities.tsv"}
            values = {
                "workdir": "irmie-example",
                **values,
                **{key: str(EXAMPLE / name) for key, name in inputs.items()},
            }
        return cls(**{"corpus": "", **values})

    @property
    def is_example(self) -> bool:
        return self.corpus == str(EXAMPLE / "corpus.jsonl") and self.facts == str(EXAMPLE / "facts.tsv")

    @property
    def uses_verifier(self) -> bool:
        """The papers' systems have none. Nor has a run that tunes p, since that is done on the KB's own judgement."""
        return self.system == "default" and self.verifier.lower() != NO_VERIFIER and self.feedback_threshold != TUNE

    @property
    def workdir_path(self) -> Path:
        return Path(self.workdir).expanduser().resolve()

    def public(self) -> dict[str, Any]:
        """The settings as they may be shown or stored: with no password, and no temporary file."""
        values = asdict(self)
        texts = {name: value for name, value in values.items() if isinstance(value, str)}
        return values | {name: "(in memory)" if IN_MEMORY in text else redact(text) for name, text in texts.items()}


def check_share(value: object, flag: str) -> None:
    if value is not None and not (isinstance(value, int | float) and 0 <= value <= 1):
        raise IrmieError(f"{value!r} is not a number from 0 to 1", "Give one such as 0.7.", flag)


def assignments(text: object, flag: str = "", example: str = "") -> list[tuple[str, str]]:
    """Read `a=b,c=d`."""
    if not isinstance(text, str):
        raise IrmieError(f"a {type(text).__name__} cannot be used here", f"Give text like {example}.", flag)
    parts = [part.partition("=") for part in text.split(",") if part.strip()]
    if not all(name.strip() and value.strip() for name, _, value in parts):
        raise IrmieError(f"cannot read {text!r}", f"Write it like {example}.", flag)
    return [(name.strip(), value.strip()) for name, _, value in parts]
