"""The training pipeline for sound classes (report 5.2.3). See docs/sound-models.md."""
