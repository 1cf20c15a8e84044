"""Make `luigi --module tasks` a command-line tool, whose failures are one message with no traceback or password."""

import io
import re
import sys
from contextlib import redirect_stderr
from types import TracebackType

from luigi.cmdline_parser import CmdlineParser
from luigi.event import Event
from luigi.interface import core
from luigi.parameter import ParameterException
from luigi.setup_logging import InterfaceLogging
from luigi.task_register import TaskClassException

from kb.errors import IrmieError
from kb.readers.sources import redact
from tasks.configuration import configure
from tasks.usage import describe
from tasks.workflows import Workflow

_HELP = "`luigi --module tasks TASK --help` lists the flags."


def prepare_command(tasks: list[str]) -> None:
    """Configure Luigi, and parse the arguments before it does."""
    arguments = sys.argv[1:]
    configure()
    Workflow.event_handler(Event.DEPENDENCY_PRESENT)(Workflow.say_unchanged)
    sys.excepthook = _explain_interruption
    if "--help" in arguments:
        print(describe(next((argument for argument in arguments if argument in tasks), ""), tasks))
        raise SystemExit
    try:
        options = _parse(arguments, tasks)
    except IrmieError as error:
        message = str(error)
        for argument in arguments:
            message = message.replace(argument, redact(argument))
        raise SystemExit(f"ERROR: {message}") from None
    InterfaceLogging.setup(options)  # Luigi does not do so in the processes that it starts for --workers


def _parse(arguments: list[str], tasks: list[str]) -> core:
    choice = f"Choose from {', '.join(tasks)}."
    try:
        with redirect_stderr(io.StringIO()) as usage, CmdlineParser.global_instance(arguments, allow_override=True):
            options = core()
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
    if (workers := options.param_kwargs["workers"]) < 1:
        raise IrmieError(f"{workers} is too few", "Give 1 or more.", "--workers")
    return options


def _explain_interruption(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    if issubclass(kind, KeyboardInterrupt):
        print("Interrupted. Run the same command again to resume.", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, traceback)
