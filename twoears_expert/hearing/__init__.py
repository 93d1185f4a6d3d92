"""Numeric hearing, one subpackage per question."""
