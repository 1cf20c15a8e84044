"""Dates and amounts, in the text and in the KB."""
