"""Training the speech masks (report 4.1.2). See docs/speech-masks.md."""
