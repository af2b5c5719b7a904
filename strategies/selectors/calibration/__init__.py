"""What `selector=calibrated` learns from labelled examples."""
