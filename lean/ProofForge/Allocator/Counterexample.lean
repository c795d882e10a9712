import ProofForge.Allocator.Heap
import ProofForge.Allocator.Ownership

/-! The premise of release transparency matters: a program that fails the check, and whose traces differ. -/
namespace ProofForge.Counterexample

def u64 : Ty := .uint 64
def first : Var := ⟨0, .array u64 1⟩
def second : Var := ⟨1, .array u64 1⟩
def seen : Var := ⟨2, u64⟩

/-- `first = [1]; release(first); second = [2]; return first[0]` -/
def useAfterRelease : Function where
  name := "useAfterRelease"
  role := .view
  params := []
  result := some u64
  locals := ["first", "second", "seen"]
  span := default
  body :=
    .seq (.assign first (.build first.type [.const 1 u64])) <|
    .seq (.release first) <|
    .seq (.assign second (.build second.type [.const 2 u64])) <|
    .seq (.assign seen (.load (.inLocal first [.index (.const 0 u64) 1]))) <|
    .ret (some (.var seen))

def arrays (id : Nat) (_ : Value) : Bool := id < 2

def traceUnder (allocator : Allocator) : List (Outcome Receipt) :=
  trace (.heap allocator) .empty [({ caller := 1 }, ⟨useAfterRelease, []⟩)]

def results (outcomes : List (Outcome Receipt)) : List (Outcome Nat) :=
  outcomes.map (·.map (·.returned.toNat))

theorem fails_the_check : useAfterRelease.passesOwnership = false := by decide

theorem without_reuse : results (traceUnder (.bump arrays)) = [.ok 1] := by decide

theorem with_reuse : results (traceUnder (.freeList arrays)) = [.ok 2] := by decide

theorem traces_differ : traceUnder (.bump arrays) ≠ traceUnder (.freeList arrays) := fun same =>
  absurd (without_reuse.symm.trans (same ▸ with_reuse)) (by decide)

end ProofForge.Counterexample
