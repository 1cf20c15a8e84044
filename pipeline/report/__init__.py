"""report.html: one self-contained page about a run."""

from pipeline.report.file import report_path, write_report

__all__ = ["report_path", "write_report"]
