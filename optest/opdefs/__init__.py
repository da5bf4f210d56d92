"""Operator definitions: auditing them, and starting a case from one. Nothing here needs Paddle."""
