"""Scenarios, traces, comparison, fuzzing and acceptance gates."""
