"""What a folder's checked documents teach its next run. Only a run with corrections imports this."""
