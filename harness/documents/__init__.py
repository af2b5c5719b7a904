"""Users' files, as documents and as rows of text."""
