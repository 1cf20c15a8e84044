"""One look at all that a run depends on besides the code. Each input is read once, so the stages agree on it."""

from functools import cached_property
from pathlib import Path

from kb.edits import Edit
from kb.readers.fingerprint import fingerprint
from kb.store import DATABASE, read_decisions, read_edits
from pipeline.annotate.spacy_pipeline import SpacyPipeline
from pipeline.job.settings import SOURCES, TABLES, Settings, assignments
from pipeline.job.workdir import CACHE, MODELS
from pipeline.report.file import EVALUATION, report_path
from pipeline.verify.source import VerifierFiles


class Inputs:
    """An input is a setting, `decisions`, `edits`, `spacy_pipeline` or its `language`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._fingerprints: dict[str, str] = {}

    def value(self, name: str) -> object:
        """What a stage is given."""
        if name in ("columns", "signatures", "parameters"):
            return assignments(getattr(self.settings, name))
        if name == "language":
            return self.spacy_pipeline.language
        return getattr(self if name in ("decisions", "edits", "spacy_pipeline", "verifier") else self.settings, name)

    def version(self, name: str) -> object:
        """What stands for the input in a stage's digest. For a file, that is its contents and not its place."""
        value = self.value(name)
        if isinstance(value, SpacyPipeline):
            return value.version
        if name == "verifier":
            return value, self._verifier_version
        if name in SOURCES and value:
            if name not in self._fingerprints:
                self._fingerprints[name] = fingerprint(str(value), self.not_corpus if name == "corpus" else ())
            return self._fingerprints[name]
        return value

    def for_settings(self, settings: Settings) -> Inputs:
        """The inputs under other settings. A file that both name is not read again."""
        other = Inputs(settings)
        same = [name for name in self._fingerprints if getattr(settings, name) == getattr(self.settings, name)]
        other._fingerprints = {name: self._fingerprints[name] for name in same}
        if settings.workdir == self.settings.workdir:
            other.edits = self.edits  # or a merge made meanwhile would number the entities in two ways
        return other

    @cached_property
    def spacy_pipeline(self) -> SpacyPipeline:
        return SpacyPipeline.named(self.settings.spacy_model)

    @property
    def verifier(self) -> str:
        """A model keeps this, so a folder's path is made to hold from anywhere."""
        folder = Path(self.settings.verifier).expanduser()
        return str(folder.resolve()) if folder.is_dir() else self.settings.verifier

    @cached_property
    def _verifier_version(self) -> str:
        return VerifierFiles.named(self.verifier).version

    @cached_property
    def decisions(self) -> list[tuple[str, str, str, str]]:
        """Rows of (head_id, relation, tail_id, verdict). None while facts are hidden, which they could give away."""
        return [] if self.settings.hidden_share else read_decisions(self.settings.workdir_path / DATABASE)

    @cached_property
    def edits(self) -> list[Edit]:
        return read_edits(self.settings.workdir_path / DATABASE)

    @cached_property
    def not_corpus(self) -> list[Path]:
        """What a corpus folder may hold besides text: the other inputs, and the workdir or its files."""
        workdir, corpus = self.settings.workdir_path, Path(self.settings.corpus).expanduser().resolve()
        tables = [Path(source).expanduser().resolve() for name in TABLES if (source := getattr(self.settings, name))]
        own = [workdir]
        if corpus.is_relative_to(workdir):
            names = CACHE, MODELS, EVALUATION, DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm"
            own = [report_path(workdir), *(workdir / name for name in names)]
        return [path for path in (*tables, *own) if path != corpus]
