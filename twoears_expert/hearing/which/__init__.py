"""Which part of a mixture belongs to which source: periodicity, location and speech masks (report 4.1)."""
