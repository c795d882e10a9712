"""The allocator's theorems say what the docs say, and rest on nothing but Lean's standard axioms."""

import re

STATEMENTS = """import ProofForge
open ProofForge

theorem transparent (boxes) (storage : Storage) (calls : List (Context × Call))
    (pass : ∀ step ∈ calls, step.2.function.passesOwnership = true) :
    trace (.heap (.bump boxes)) storage calls = trace (.heap (.freeList boxes)) storage calls :=
  release_transparency _ _ storage calls pass

theorem premise_matters : ∃ boxes storage calls,
    trace (.heap (.bump boxes)) storage calls ≠ trace (.heap (.freeList boxes)) storage calls :=
  ⟨_, _, _, Counterexample.traces_differ⟩

#print axioms transparent
#print axioms premise_matters
#print axioms trace_heap
#print axioms Counterexample.fails_the_check
"""  # noqa: RUF001


def test_the_theorems_need_only_the_standard_axioms(run_lean, tmp_path):
    (tmp_path / "Statements.lean").write_text(STATEMENTS, encoding="utf-8")
    output = run_lean(tmp_path / "Statements.lean")
    assert len(re.findall("depends on axioms|does not depend on any axioms", output)) == 4
    used = {name for listed in re.findall(r"\[(.*?)\]", output, re.S) for name in re.split(r",\s*", listed)}
    assert used <= {"propext", "Classical.choice", "Quot.sound"}
