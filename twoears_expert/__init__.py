"""An expert system that listens with two ears, turns its head, and can say why."""
