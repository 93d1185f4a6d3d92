"""The Prolog knowledge base and the experta agenda."""
