"""What is remembered from one moment to the next."""
