"""Timings as ratios taken in one run, and the selectors' scores. Run `python -m benchmarks --help`."""
