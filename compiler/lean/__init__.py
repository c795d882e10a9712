"""Finds and runs Lean, for the Lean front end and for the proof kernel."""
