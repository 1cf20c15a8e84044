"""Tasks that write a file of their own."""

from contextlib import suppress
from pathlib import Path

import luigi

from kb.errors import IrmieError
from kb.overview import state_digest
from kb.readers.fingerprint import fingerprint
from kb.readers.sources import is_sql, redact
from kb.store import DATABASE, connect
from pipeline.code_digest import code_digest, digest
from pipeline.console import say
from pipeline.job.inputs import Inputs
from pipeline.job.receipts import is_current, write_receipt
from pipeline.job.settings import SOURCES, Settings
from pipeline.report.file import EVALUATION
from pipeline.report.summary import describe_skipped
from tasks.parameters import IS_OWN_COMMAND, CorpusParameters, FactParameters, IrmieTask, Source, Text, number

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")


class FileTask(IrmieTask):
    """As a command, it runs whenever it is asked for. In another graph it is complete while its file is current."""

    def write(self) -> None:
        raise NotImplementedError

    def out_path(self) -> Path:
        return Path(self.required("out")).expanduser()

    def destination(self) -> Path | str:
        return self.out_path()

    def input_versions(self) -> list[object]:
        """Of what it reads besides kb.sqlite."""
        return []

    def output(self) -> luigi.LocalTarget | list:
        """A table has no target."""
        return luigi.LocalTarget(out) if isinstance(out := self.destination(), Path) else []

    def complete(self) -> bool:
        with suppress(IrmieError):  # `run` reports it
            return not IS_OWN_COMMAND and is_current(self.workdir_path(), self.destination(), self._made_from())
        return False

    def run(self) -> None:
        self.write()
        if not IS_OWN_COMMAND:
            write_receipt(self.workdir_path(), self.destination(), self._made_from())

    def _made_from(self) -> str:
        results, database = "", self.workdir_path() / DATABASE
        if database.exists():
            with connect(database) as connection:
                results = state_digest(connection)
        return digest(code_digest(self.write.__code__), self.to_str_params(True), results, self.input_versions())


class Extract(CorpusParameters, FileTask):
    """Find the workdir's relations in a corpus."""

    out = Text("Name the JSON Lines file to write")
    min_score = Text("Write every row with this score or more, not only the accepted ones")

    def input_versions(self) -> list[object]:
        inputs = Inputs(self.settings())
        inputs.not_corpus.append(self.out_path())
        return [inputs.version("corpus")]

    def write(self) -> None:
        from pipeline.extract.apply import extract

        self.required("corpus")
        if (suffix := self.out_path().suffix.lower()) in _TABLE_SUFFIXES:
            raise IrmieError(f"Extract writes JSON Lines, not {suffix}", "End the name in .jsonl.", "--out")
        count, skipped = extract(self.settings(), self.out_path(), number(self.min_score))
        say(f"Wrote {count:,} rows to {self.out}")
        if skipped:
            say(describe_skipped(skipped, len(skipped)))


class Export(FileTask):
    """Write a workdir's facts, or its labelled sentences, to a file or to a database's table."""

    workdir = Text("The workdir of a finished run", Settings.workdir)
    out = Source("Name the file to write (.csv, .xlsx, .parquet, .jsonl, .nt or .graphml), or a table as URL#table")
    what = Text("new (the default), all, or sentences for OpenNRE training data", "new")
    format = Text("csv, xlsx, parquet, jsonl, nt or graphml, if the file's name does not say")

    def destination(self) -> Path | str:
        return self.out if is_sql(self.out) else self.out_path()

    def write(self) -> None:
        from pipeline.extract.exports import export_workdir

        count = export_workdir(Path(self.workdir), self.destination(), self.what.lower(), self.format)
        say(f"Wrote {count:,} rows to {redact(self.out)}")


class Evaluate(FactParameters, FileTask):
    """Compare the systems on gold sentences or, without any, on hidden facts."""

    system = Text("The only system to evaluate")
    gold = Source("Labelled sentences to score")
    hidden_share = Text("The share of the facts to hide if there is no gold file (default: 0.2)")
    systems = Text("The systems to compare, joined by commas (default: all)")

    def out_path(self) -> Path:
        return self.workdir_path() / EVALUATION / "evaluation.json"

    def input_versions(self) -> list[object]:
        inputs = Inputs(self.settings())
        return [*map(inputs.version, (*SOURCES, "spacy_pipeline")), self.gold and fingerprint(self.gold)]

    def write(self) -> None:
        from pipeline.evaluate.compare import compare_systems, default_gold

        settings = self.settings()
        systems = self.systems.replace(",", " ").split() or ([settings.system] if self.system else [])
        say(*self.notice, compare_systems(settings, self.gold or default_gold(settings), systems))
