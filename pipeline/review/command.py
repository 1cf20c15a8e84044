"""The command irmie-review."""

import argparse
import errno
import logging
import signal
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kb.errors import IrmieError
from kb.store import DATABASE
from pipeline.console import say
from pipeline.job.settings import Settings
from pipeline.report.file import write_report

PORT = 8765


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("irmie-review", description="Judge and correct the facts of a finished run.")
    parser.add_argument("workdir", nargs="?", type=Path, help="default: irmie-work, or else irmie-example")
    parser.add_argument("--workdir", dest="named", type=Path, metavar="WORKDIR", help="the same, as luigi takes it")
    parser.add_argument("--port", type=int, help=f"on 127.0.0.1 (default: {PORT}, or any free one if that is taken)")
    parser.add_argument("--import", dest="source", metavar="FILE", help="add the decisions in this table, and stop")
    parser.add_argument("--export", type=Path, metavar="FILE", help="write the decisions as CSV, and stop")
    arguments = parser.parse_args(argv)
    workdir = (arguments.workdir or arguments.named or _default_workdir()).expanduser()
    try:
        if arguments.source or arguments.export:
            _transfer(workdir, arguments.source, arguments.export)
        else:
            _serve(workdir, arguments.port)
    except IrmieError as error:
        raise SystemExit(f"ERROR: {error}") from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None


def _default_workdir() -> Path:
    own, example = Path(Settings.workdir), Path(Settings.with_defaults().workdir)
    return example if example.exists() and not own.exists() else own


def _transfer(workdir: Path, source: str | None, out: Path | None) -> None:
    from kb.review import export_decisions, import_table
    from kb.user_files import note_inputs

    database = workdir / DATABASE
    if source:
        say(import_table(database, source).describe())
        note_inputs(workdir, [source])
        write_report(workdir)
    if out:
        say(f"Decisions written to {out}: {export_decisions(database, out):,}.")


def _serve(workdir: Path, port: int | None) -> None:
    from waitress import create_server

    from pipeline.review.app import create_app

    app = create_app(workdir / DATABASE)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with _listen(port) as listener:
        server = create_server(app, sockets=[listener], threads=8)
        with suppress(KeyboardInterrupt):
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
            say(f"Reviewing {workdir} at {address}\nEach decision is saved at once. Ctrl+C stops.")
            server.run()
    write_report(workdir)


def _listen(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port < 2**16:
        raise IrmieError(f"{port} is not a port", "Give one from 1024 to 65535, or 0 for any free one.", "--port")
    try:
        return socket.create_server(("127.0.0.1", PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(0)
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror or str(error)
        raise IrmieError(cause, "Choose another with --port.", f"port {port or PORT}") from None


if __name__ == "__main__":
    main()
