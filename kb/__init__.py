"""What is true: the shipped Prolog knowledge."""
