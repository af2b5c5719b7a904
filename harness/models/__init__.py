"""What answers prompts: a local model, a provider, or several of them."""
