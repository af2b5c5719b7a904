"""Generators turn a text into raw responses."""
