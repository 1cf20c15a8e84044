"""Luigi's settings for irmie's own command, wherever the user's own configuration is silent."""

import logging
import sys

from luigi.configuration import get_config
from luigi.rpc import RPCError

from kb.errors import IrmieError

_FAILURES = ("already_running", "missing_data", "not_run", "task_failed", "scheduling_error", "unhandled_exception")
_SCHEDULER = ("scheduler_host", "scheduler_port", "scheduler_url")


def configure() -> None:
    config = get_config()

    def has(section: str, option: str) -> bool:
        return any(config.has_option(section, name) for name in (option, option.replace("_", "-")))

    def default(section: str, option: str, value: str) -> None:
        if not has(section, option):
            config.set(section, option, value)

    flagged = any(argument.startswith(f"--{name.replace('_', '-')}") for argument in sys.argv for name in _SCHEDULER)
    if not flagged and not any(has("core", prefix + name) for name in _SCHEDULER for prefix in ("", "default_")):
        default("core", "local_scheduler", "true")
    default("core", "log_level", "WARNING")
    default("core", "no_lock", "true")  # the workdir has a lock of its own
    default("core", "rpc-retry-wait", "2")
    default("worker", "wait_interval", "0.05")
    default("worker", "wait_jitter", "0")
    for failure in _FAILURES:
        default("retcode", failure, "1")
    logging.getLogger("luigi-interface").addFilter(_OneLineErrors())


class _OneLineErrors(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno == logging.WARNING and (record.module == "rpc" or record.msg == "Failed pinging scheduler"):
            return False  # one for each attempt; an error follows if they all fail
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(error, RPCError):
            error = IrmieError(str(error), "Start luigid, or leave the scheduler's address out to run without it.")
        if not isinstance(error, IrmieError):
            return True
        record.msg, record.args, record.exc_info = "%s", (error,), None
        is_new = str(error) not in self.said
        self.said.add(str(error))
        return is_new
