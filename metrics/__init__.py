"""Tables, similarities, F-beta, scorers and statistics: pure computation."""
