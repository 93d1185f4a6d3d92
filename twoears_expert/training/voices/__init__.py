"""Training voice models, and enrolling people in them."""
