"""Annotate: spaCy turns a shard of text into a table of tokens."""
