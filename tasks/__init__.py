"""The Luigi tasks. Importing this package sets Luigi up for use without a luigi.cfg."""

from tasks.command_line import check_command_line
from tasks.configuration import configure
from tasks.outputs import Evaluate, Export, Extract
from tasks.workflows import FullIRMIE, LearnFromSeeds

__all__ = ["Evaluate", "Export", "Extract", "FullIRMIE", "LearnFromSeeds"]

configure()
check_command_line(__all__)
