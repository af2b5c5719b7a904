"""Rows, schemas, typed values, and lining them up across samples."""
