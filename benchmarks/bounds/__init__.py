"""How close the static cost bounds come to the dearest calls that can be found."""
