"""The code of the portable IR: atoms, places, expressions and statements.

The IR is structured and flat. Operands are atoms and each statement does one thing, so the order of
evaluation is the order of statements. ir/interpreter.py gives the meaning and the verifier the rules.

Locals belong to their function, keep one type, may be assigned many times and are assigned before
any use. Aggregates are values: assigning, loading and returning copy. An aggregate parameter is
never changed, and an aggregate target is never an operand of its own statement, so a backend may pass
aggregates by reference and build results in place.

Front ends leave `checked` true. A pass clears it only when the check cannot fail.
Spans take no part in equality, so equal nodes compute the same thing.
"""

from proofforge.compiler.ir.nodes.expressions import *  # noqa: F403
from proofforge.compiler.ir.nodes.operands import *  # noqa: F403
from proofforge.compiler.ir.nodes.statements import *  # noqa: F403
