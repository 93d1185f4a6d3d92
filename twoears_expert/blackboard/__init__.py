"""Facts, their history, and the scheduler that runs knowledge sources."""
