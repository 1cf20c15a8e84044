"""Use a finished run: apply its models to a corpus or to texts in memory, export its results, or drop a relation."""
