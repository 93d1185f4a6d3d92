"""The label files that other tools read and write. See docs/scoring.md."""
