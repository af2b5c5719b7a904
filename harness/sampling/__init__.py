"""Getting samples, and paying for each once."""
