"""A run's tables as a workbook and CSV files."""
