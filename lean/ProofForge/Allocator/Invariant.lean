import ProofForge.Allocator.Heap

/-! When a heap stands for plain locals, and that each operation on memory keeps it so. -/
namespace ProofForge

/--
The heap holds the value of every local that is not `dead`, each in a taken block of its own. It also
leaves alone the `pinned` blocks, which belong to callers.
-/
structure Represents (pinned : Nat → Value → Prop) (dead : Nat → Prop) (heap : Heap) (locals : Locals) :
    Prop where
  inFrame : ∀ x value, ¬dead x → heap.frame x = .inFrame value → locals.get x = value
  inBlock : ∀ x block, ¬dead x → heap.frame x = .inBlock block →
    locals.get x = heap.cells block ∧ block < heap.top ∧ block ∉ heap.freed
  apart : ∀ x y block, ¬dead x → ¬dead y →
    heap.frame x = .inBlock block → heap.frame y = .inBlock block → x = y
  freed : ∀ block ∈ heap.freed, block < heap.top
  kept : ∀ block value, pinned block value → heap.cells block = value ∧ block < heap.top ∧ block ∉ heap.freed
  hidden : ∀ x block value, pinned block value → ¬dead x → heap.frame x ≠ .inBlock block

namespace Represents

variable {pinned : Nat → Value → Prop} {dead dead' : Nat → Prop} {heap : Heap} {locals : Locals}
  {allocator : Allocator} {x : Nat}

theorem empty : Represents (fun _ _ => False) dead {} .empty := by
  constructor <;> simp [Locals.empty]

theorem get (h : Represents pinned dead heap locals) (live : ¬dead x) : heap.get x = locals.get x := by
  unfold Heap.get
  split
  next found => exact (h.inFrame _ _ live found).symm
  next found => exact (h.inBlock _ _ live found).1.symm

theorem weaken (h : Represents pinned dead heap locals) (more : ∀ x, dead x → dead' x) :
    Represents pinned dead' heap locals where
  inFrame x value live := h.inFrame x value (mt (more x) live)
  inBlock x block live := h.inBlock x block (mt (more x) live)
  apart x y block live live' := h.apart x y block (mt (more x) live) (mt (more y) live')
  freed := h.freed
  kept := h.kept
  hidden x block value pin live := h.hidden x block value pin (mt (more x) live)

theorem bindInFrame (h : Represents pinned dead heap locals) (value : Value) :
    Represents pinned (fun y => dead y ∧ y ≠ x) (heap.bind x (.inFrame value)) (locals.set x value) := by
  cases h
  constructor <;> simp only [Heap.bind, Locals.set] <;> grind

theorem occupy (h : Represents pinned dead heap locals) (value : Value) {block : Nat}
    (unused : block ∈ heap.freed ∨ block = heap.top) :
    Represents pinned (fun y => dead y ∧ y ≠ x) (heap.occupy x block value) (locals.set x value) := by
  cases h
  constructor <;> simp only [Heap.occupy, Heap.bind, Heap.write, Locals.set] <;> grind

theorem assign (h : Represents pinned dead heap locals) (x : Nat) (value : Value) :
    Represents pinned (fun y => dead y ∧ y ≠ x) (heap.assign allocator x value) (locals.set x value) := by
  unfold Heap.assign
  split
  · apply h.occupy
    cases found : allocator.reuse heap.freed with
    | none => exact .inr rfl
    | some block => exact .inl (allocator.reuse_freed _ _ found)
  · exact h.bindInFrame value

theorem assignAll (h : Represents pinned dead heap locals) (params : List Var) (args : List Value) :
    Represents pinned dead ((Memory.heap allocator).assignAll heap params args)
      (Memory.plain.assignAll locals params args) := by
  induction params generalizing heap locals args with
  | nil => exact h
  | cons param params ih =>
    cases args with
    | nil => exact h
    | cons arg args => exact ih ((h.assign param.id arg).weaken fun _ => And.left) args

theorem update (h : Represents pinned dead heap locals) (live : ¬dead x) (value : Value) :
    Represents pinned dead (heap.update x value) (locals.set x value) := by
  unfold Heap.update
  split
  · exact (h.bindInFrame value).weaken fun _ => And.left
  · cases h
    constructor <;> simp only [Heap.write, Locals.set] <;> grind

theorem release (h : Represents pinned dead heap locals) (live : ¬dead x) :
    Represents pinned (fun y => y = x ∨ dead y) (heap.release allocator x) locals := by
  unfold Heap.release
  split
  · exact h.weaken fun _ => .inr
  · cases h
    constructor <;> simp only [Heap.write] <;> grind

/-- What a helper must leave alone: its caller's live blocks too. -/
def pins (pinned : Nat → Value → Prop) (dead : Nat → Prop) (heap : Heap) (block : Nat) (value : Value) :=
  pinned block value ∨ ∃ x, ¬dead x ∧ heap.frame x = .inBlock block ∧ heap.cells block = value

theorem enter (h : Represents pinned dead heap locals) :
    Represents (pins pinned dead heap) dead' ((Memory.heap allocator).enter heap) .empty := by
  cases h
  constructor <;> simp only [Memory.heap, Locals.empty, pins] <;> grind

theorem resume (h : Represents pinned dead heap locals) {after : Heap} {helper : Locals}
    (h' : Represents (pins pinned dead heap) dead' after helper) :
    Represents pinned dead ((Memory.heap allocator).resume heap after) locals where
  inFrame := h.inFrame
  inBlock x block live found :=
    have ⟨same, taken⟩ := h'.kept block _ (.inr ⟨x, live, found, rfl⟩)
    ⟨(h.inBlock x block live found).1.trans same.symm, taken⟩
  apart := h.apart
  freed := h'.freed
  kept block value pin := h'.kept block value (.inl pin)
  hidden := h.hidden

end Represents

end ProofForge
