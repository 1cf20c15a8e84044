"""The Luigi tasks. Importing them changes nothing in Luigi, unless the command is `luigi --module tasks` itself."""

try:
    import irmie  # noqa: F401 - it checks that no file of the user's hides one of our packages
except ImportError as error:
    raise SystemExit(f"ERROR: {error}") from None

from tasks.command_line import prepare_command
from tasks.outputs import Evaluate, Export, Extract
from tasks.parameters import IS_OWN_COMMAND
from tasks.workflows import DropRelation, FullIRMIE, LearnFromSeeds

__all__ = ["DropRelation", "Evaluate", "Export", "Extract", "FullIRMIE", "LearnFromSeeds"]

if IS_OWN_COMMAND:
    prepare_command(__all__)
