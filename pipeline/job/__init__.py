"""A run: its settings, its stages, their folders and the processes that do the work."""
