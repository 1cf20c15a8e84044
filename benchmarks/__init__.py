"""Measurements on real data. `python -m benchmarks` writes them into the docs."""
