"""Selectors turn the candidates for one table into a prediction."""
