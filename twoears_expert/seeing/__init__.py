"""Faces, and what the people look like."""
