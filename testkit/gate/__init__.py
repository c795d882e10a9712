"""A backend's acceptance gate: the checks that say whether it may ship."""
