"""A run as pandas DataFrames, laid out like its workbook."""
