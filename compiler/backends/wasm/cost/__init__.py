"""A static bound on the NEAR gas of each entrypoint.

`analysis` finds what each statement of the IR can work on, `walk` finds the dearest path through the
linked module, and the `notes` in the code join the two.
"""
