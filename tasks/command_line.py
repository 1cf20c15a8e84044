"""Give the `luigi` command's own failures the form of irmie's: one message, with no traceback and no password."""

from __future__ import annotations

import io
import multiprocessing
import re
import sys
from contextlib import redirect_stderr
from itertools import pairwise
from types import TracebackType

from luigi.cmdline_parser import CmdlineParser
from luigi.interface import core
from luigi.parameter import ParameterException
from luigi.task_register import TaskClassException

from kb.errors import IrmieError
from kb.readers.sources import redact

_HELP = "`luigi --module tasks TASK --help` lists the flags."


def check_command_line(tasks: list[str]) -> None:
    """Parse the arguments before Luigi does. With another `--module`, its tasks are not known yet."""
    arguments = sys.argv[1:]
    if "--module=tasks" not in arguments and ("--module", "tasks") not in pairwise(arguments):
        return
    sys.excepthook = _explain_interruption
    try:
        workers = _parse(arguments, tasks)
    except IrmieError as error:
        message = str(error)
        for argument in arguments:
            message = message.replace(argument, redact(argument))
        raise SystemExit(f"ERROR: {message}") from None
    if workers > 1 and "fork" in multiprocessing.get_all_start_methods():
        multiprocessing.set_start_method("fork", force=True)  # a stage inherits its job, and with it the lock


def _parse(arguments: list[str], tasks: list[str]) -> int:
    """The number of Luigi workers."""
    choice = f"Choose from {', '.join(tasks)}."
    try:
        with redirect_stderr(io.StringIO()) as usage, CmdlineParser.global_instance(arguments, allow_override=True):
            workers = core().workers
    except SystemExit as stop:
        if not stop.code:
            raise
        if isinstance(stop.code, str):
            raise IrmieError("no task was named", choice) from None
        raise IrmieError(usage.getvalue().partition(": error: ")[2].strip(), _HELP) from None
    except TaskClassException as error:
        raise IrmieError(str(error).partition(". ")[0], choice) from None
    except (ValueError, ParameterException) as error:
        name = re.search(r"value of '(\w+)'", str(error))
        flag = f"--{name[1].replace('_', '-')}" if name else ""
        raise IrmieError(f"this value cannot be used ({error.__cause__ or error})", _HELP, flag) from None
    if workers < 1:
        raise IrmieError(f"{workers} is too few", "Give 1 or more.", "--workers")
    return workers


def _explain_interruption(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    if issubclass(kind, KeyboardInterrupt):
        print("Interrupted. Run the same command again to resume.", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, traceback)
