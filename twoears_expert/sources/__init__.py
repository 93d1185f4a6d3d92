"""Thin knowledge sources that put the numeric code and the two engines on the blackboard."""
