import ProofForge
open ProofForge

/-- The smallest useful contract: one number that goes up. -/
contract Counter where
  state count : u64

  entry increment := do
    self.count += 1

  entry add (amount : u64) : u64 := do
    self.count += amount
    return self.count

  view get : u64 := do
    return self.count

namespace Counter

theorem increment_adds_one (context : Context) (before : Storage) (room : before.count + 1 < 2 ^ 64) :
    (increment.run context before).Succeeds fun after => after.storage.count = before.count + 1 := by
  revert room
  execute
  omega

theorem add_never_wraps (context : Context) (before : Storage) (amount : Nat)
    (full : 2 ^ 64 ≤ before.count + amount) : (add amount).run context before = .failed "Overflow" := by
  revert full
  execute

end Counter
