"""Has Lean's kernel check the obligations that the solver proved."""

from proofforge.compiler.kernel.batch import STANDARD_AXIOMS, Certificate, certify

__all__ = ["STANDARD_AXIOMS", "Certificate", "certify"]
