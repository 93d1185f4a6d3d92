"""What to do: the shipped experta rules."""
