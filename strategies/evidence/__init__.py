"""Where a text states a value, and how far to trust it."""
