"""Comparing runs, and showing the result."""
