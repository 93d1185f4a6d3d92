"""Auditory features."""
