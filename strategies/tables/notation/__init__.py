"""How people write numbers, amounts and dates, and which of them a document states."""
