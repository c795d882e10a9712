"""What the readers of every chain's storage share. Each chain has its own `storage.py`."""
