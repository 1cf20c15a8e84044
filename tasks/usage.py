"""What `--help` prints. Luigi's own lists every flag twice, and none of the tasks."""

from inspect import getdoc
from textwrap import wrap

from luigi.task_register import Register

_WIDTH = 100
_FIRST = ("facts", "seeds", "corpus", "out", "entities", "relations", "relation", "workdir")


def describe(task: str, tasks: list[str]) -> str:
    """One task's flags or, if `task` is empty, what each of the tasks does."""
    if not task:
        rows = [(name, _purpose(name)) for name in tasks]
        return f"usage: luigi --module tasks TASK [FLAGS]\n\n{_columns(rows)}\n\n`TASK --help` lists a task's flags."
    parameters = dict(Register.get_task_cls(task).get_params())
    names = [name for name in _FIRST if name in parameters] + sorted(parameters.keys() - set(_FIRST))
    rows = [(f"--{name.replace('_', '-')}", parameters[name].description) for name in names]
    usage = f"usage: luigi --module tasks {task} [FLAGS]"
    return f"{usage}\n\n{_purpose(task)}\n\n{_columns(rows)}\n\n`--help-all` lists Luigi's own flags too."


def _purpose(task: str) -> str:
    return (getdoc(Register.get_task_cls(task)) or "").partition("\n")[0]


def _columns(rows: list[tuple[str, str]]) -> str:
    indent = max(len(name) for name, _ in rows) + 4
    return "\n".join(
        f"  {name}".ljust(indent) + ("\n" + " " * indent).join(wrap(text, _WIDTH - indent, break_on_hyphens=False))
        for name, text in rows
    )
