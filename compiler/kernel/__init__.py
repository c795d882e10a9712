"""Has Lean's kernel check the obligations that the solver proved."""

from proofforge.compiler.kernel.batch import Certificate, certify

__all__ = ["Certificate", "certify"]
