"""What users changed and checked in a run, kept so that it outlasts the run."""
