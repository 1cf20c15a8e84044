"""Verify: a pretrained entailment model reads a sentence, and says whether a statement follows from it."""
