"""Generators, selectors, prompts, and reading tables out of responses."""
