"""Use a finished run: apply its model to a corpus or to texts in memory, and export its results."""
