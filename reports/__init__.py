"""Turns run results into terminal output, JSON, JUnit, Markdown and HTML."""
