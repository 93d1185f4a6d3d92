"""Questions about runs and packs: why, why not, what if, checks and tests."""
