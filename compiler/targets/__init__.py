"""What each target can do, as data."""
