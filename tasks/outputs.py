"""Tasks that use a workdir's results. They run whenever they are asked for."""

from __future__ import annotations

from pathlib import Path

from kb.errors import IrmieError
from pipeline.job.settings import Settings
from pipeline.job.summary import describe_skipped
from tasks.parameters import CorpusParameters, FactParameters, Invocation, Source, Text, number


class Command(Invocation):
    done = False

    def complete(self) -> bool:
        return self.done

    def on_success(self) -> None:
        self.done = True

    def required(self, name: str) -> str:
        if not self.param_kwargs[name]:
            raise IrmieError("it is missing", f"{getattr(type(self), name).description}.", f"--{name}")
        return self.param_kwargs[name]


class Extract(CorpusParameters, Command):
    """Apply the model last trained in the workdir to a corpus."""

    out = Text("Name the JSON Lines file to write")
    min_score = Text("Write every row with this score or more, not only the accepted ones")

    def run(self) -> None:
        from pipeline.extract.apply import extract

        self.required("corpus")
        count, skipped = extract(self.settings(), Path(self.required("out")), number(self.min_score))
        print(f"Wrote {count:,} rows to {self.out}", *([describe_skipped(skipped)] if skipped else []), sep="\n")


class Export(Command):
    """Write a workdir's facts, or its labelled sentences, to a file."""

    workdir = Text("The workdir of a finished run", Settings.workdir)
    out = Text("Name the file to write: .csv, .jsonl, .nt or .graphml")
    what = Text("new (the default), all, or sentences for OpenNRE training data", "new")
    format = Text("csv, jsonl, nt or graphml, if the file's name does not say")

    def run(self) -> None:
        from pipeline.extract.export import export_workdir

        count = export_workdir(Path(self.workdir), Path(self.required("out")), self.what.lower(), self.format)
        print(f"Wrote {count:,} rows to {self.out}")


class Evaluate(FactParameters, Command):
    """Compare the systems on gold sentences or, without any, on hidden facts."""

    system = Text("The only system to evaluate")
    gold = Source("Labelled sentences to score")
    hidden_share = Text("The share of the facts to hide if there is no gold file (default: 0.2)")
    systems = Text("The systems to compare, joined by commas (default: all)")

    def run(self) -> None:
        from pipeline.evaluate.compare import compare_systems, default_gold

        self.announce_example()
        settings = self.settings()
        systems = self.systems.replace(",", " ").split() or ([settings.system] if self.system else [])
        print(compare_systems(settings, self.gold or default_gold(settings), systems))
