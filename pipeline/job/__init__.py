"""A run: its settings, its graph of stages, their folders and the processes that do the work."""
