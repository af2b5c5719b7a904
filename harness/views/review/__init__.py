"""The server behind `python -m harness review`. No other command imports it."""
