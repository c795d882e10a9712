"""`python -m proofforge`."""

from proofforge.cli import main

main()
