"""The stages that a document goes through, and the runner that lists them."""
