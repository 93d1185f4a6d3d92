"""What the ears are given: recordings and simulated scenes."""
