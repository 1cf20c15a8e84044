"""What the user is told of a finished run: the summary in the terminal, and report.html. Both read only kb.sqlite."""
