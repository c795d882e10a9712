import ProofForge
open ProofForge

/-- Aggregates that are allocated, indexed by run-time values and released, over and over. -/
contract AllocatorLoop where
  type Window := Array u64 8
  structure Span (low high : u64)

  state checksum : u64

  view churn (seed : u64) : u64 := do
    let mut total := 0
    for i in range 100 do
      let mut window := Window.zero
      window[(seed + i) % 8] := i
      total += window[seed % 8]
      release window
    return total

  /-- Sums what each new window holds before it is dirtied: zero, even in a reused block. -/
  view leftovers (rounds : u64) : u64 := do
    let mut found := 0
    for i in bounded rounds 40 do
      let mut window := Window.zero
      for j in range 8 do
        found += window[(i + j) % 8]
        window[(i + j) % 8] := i + 1
      release window
    return found

  /-- Keeps one window alive while others come and go: it must not be handed out again. -/
  entry overlap (seed : u64) : u64 := do
    let mut kept := Window.zero
    for i in range 24 do
      let mut scratch := Window.zero
      scratch[(seed + i) % 8] := seed + i * i
      kept[i % 8] += scratch[(seed + i) % 8]
      release scratch
    let span := Span.mk kept[seed % 8] kept[(seed + 5) % 8]
    release kept
    self.checksum += span.low * 1000 + span.high
    release span
    return self.checksum

namespace AllocatorLoop

/-- Only rounds 0, 8, ..., 96 write the item that is read. After `k` of them the total is `4 k (k - 1)`. -/
theorem churn_gives_624 (context : Context) (storage : Storage) (seed : Nat) :
    ((churn seed).run context storage).Ensures fun after => after.returned.toNat = 624 := by
  execute
  apply loop_invariant fun i locals _ =>
    churn.var.seed locals = seed ∧ churn.var.total locals + 4 * ((i + 7) / 8) = 4 * ((i + 7) / 8) ^ 2
  · execute
  · intro i locals world _
    execute
    by_cases i % 8 = 0
    · have : (i + 1 + 7) / 8 = (i + 7) / 8 + 1 ∧ i = 8 * ((i + 7) / 8) := by omega
      grind
    · have : (i + 1 + 7) / 8 = (i + 7) / 8 := by omega
      grind
  · execute

/-- The same holds on a heap, under every allocator. -/
theorem churn_gives_624_on_any_heap (allocator : Allocator) (context : Context) (storage : Storage)
    (seed : Nat) :
    ((churn seed).runIn (.heap allocator) context storage).Ensures fun after =>
      after.returned.toNat = 624 := by
  rw [Call.runIn_heap (show churn.ir.passesOwnership by decide)]
  exact churn_gives_624 context storage seed

end AllocatorLoop
