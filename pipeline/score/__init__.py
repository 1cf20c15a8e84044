"""Score: from an extractor's output to calibrated mentions, to facts, and to what is accepted."""
