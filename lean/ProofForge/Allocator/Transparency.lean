import ProofForge.Allocator.Agreement
import ProofForge.Allocator.Invariant

/-!
Release transparency: a program that passes the ownership check has one trace under every allocator.

The proof runs the heap and the plain locals side by side, and keeps `Represents` between them.
-/
namespace ProofForge

/-- The locals that a statement may have released when it ends with a jump. None outlives a return. -/
def Released.after (released : Released) : Jump → Nat → Prop
  | .next => (· ∈ released.next)
  | .leave => (· ∈ released.leave)
  | .again => (· ∈ released.again)
  | .ret _ => fun _ => True

/-- Both fail alike, or both end alike and the heap still stands for the locals. -/
inductive Alike (pinned : Nat → Value → Prop) (released : Released) :
    Outcome (Exit Heap) → Outcome (Exit Locals) → Prop
  | failed (name : String) : Alike pinned released (.failed name) (.failed name)
  | ok {jump : Jump} {heap : Heap} {locals : Locals} {world : World} :
    Represents pinned (released.after jump) heap locals →
    Alike pinned released (.ok ⟨jump, heap, world⟩) (.ok ⟨jump, locals, world⟩)

section
variable {pinned pinned' : Nat → Value → Prop} {released released' : Released}
  {onHeap : Outcome (Exit Heap)} {plain : Outcome (Exit Locals)}

theorem mem_merge {x : Nat} {a b : List Nat} : x ∈ merge a b ↔ x ∈ a ∨ x ∈ b := by
  by_cases x ∈ a <;> simp [merge, *]

theorem Alike.weaken (h : Alike pinned released onHeap plain)
    (more : ∀ jump x, released.after jump x → released'.after jump x) :
    Alike pinned released' onHeap plain := by
  cases h with
  | failed name => exact .failed name
  | ok represents => exact .ok (represents.weaken (more _))

theorem Alike.bind {f : Exit Heap → Outcome (Exit Heap)} {g : Exit Locals → Outcome (Exit Locals)}
    (h : Alike pinned released onHeap plain)
    (next : ∀ jump heap locals world, Represents pinned (released.after jump) heap locals →
      Alike pinned' released' (f ⟨jump, heap, world⟩) (g ⟨jump, locals, world⟩)) :
    Alike pinned' released' (onHeap.bind f) (plain.bind g) := by
  cases h with
  | failed name => exact .failed name
  | ok represents => exact next _ _ _ _ represents

theorem Alike.ofValue {f : Value → Outcome (Exit Heap)} {g : Value → Outcome (Exit Locals)}
    (outcome : Outcome Value) (next : ∀ value, Alike pinned released (f value) (g value)) :
    Alike pinned released (outcome.bind f) (outcome.bind g) := by
  cases outcome with
  | failed name => exact .failed name
  | ok value => exact next value

theorem iterate_alike {head : List Nat} {f : Nat → Heap → World → Outcome (Exit Heap)}
    {g : Nat → Locals → World → Outcome (Exit Locals)}
    (round : ∀ index heap locals world, Represents pinned (· ∈ head) heap locals →
      Alike pinned released (f index heap world) (g index locals world))
    (stable : ∀ x ∈ released.next ++ released.again, x ∈ head) (left index : Nat) (world : World)
    {heap : Heap} {locals : Locals} (h : Represents pinned (· ∈ head) heap locals) :
    Alike pinned { next := merge head released.leave }
      (iterate f index left heap world) (iterate g index left locals world) := by
  induction left generalizing index heap locals world with
  | zero => exact .ok (h.weaken fun _ among => mem_merge.mpr (.inl among))
  | succ left ih =>
    refine (round index heap locals world h).bind fun jump _ _ _ after => ?_
    cases jump with
    | next => exact ih _ _ (after.weaken fun x among => stable x (List.mem_append_left _ among))
    | again => exact ih _ _ (after.weaken fun x among => stable x (List.mem_append_right _ among))
    | leave => exact .ok (after.weaken fun _ among => mem_merge.mpr (.inr among))
    | ret => exact .ok after

end

theorem Stmt.uses_live {stmt : Stmt} {before : List Nat} (owns : stmt.owns before) :
    ∀ x ∈ stmt.uses, x ∉ before := by
  unfold Stmt.owns at owns
  simpa using (Bool.and_eq_true_iff.mp owns).1

theorem exec_alike (allocator : Allocator) (context : Context) (stmt : Stmt) :
    ∀ {before pinned heap locals} (world : World),
      stmt.owns before → Represents pinned (· ∈ before) heap locals →
      Alike pinned (stmt.released before)
        (exec (.heap allocator) context stmt heap world) (exec .plain context stmt locals world) := by
  induction stmt
  all_goals
    intro before pinned heap locals world owns h
    have live := Stmt.uses_live owns
    have agree : Agree ((Memory.heap allocator).get heap) (Memory.plain.get locals) _ :=
      fun x used => h.get (live x used)
    simp only [Stmt.owns, Bool.and_eq_true] at owns
  case skip | leave | again => exact .ok h
  case fail => exact .failed _
  case located ih => exact ih world owns.2 h
  case seq ihFirst ihRest =>
    refine (ihFirst world owns.2.1 h).bind fun jump _ _ world after => ?_
    cases jump with
    | next =>
      refine (ihRest world owns.2.2 after).weaken fun jump x => ?_
      cases jump <;> simp +contextual [Released.after, Stmt.released, mem_merge]
    | leave | again => exact .ok (after.weaken fun _ among => mem_merge.mpr (.inl among))
    | ret => exact .ok after
  case assign target value =>
    simp only [exec, Expr.agree (expr := value) agree]
    exact .ofValue _ fun value =>
      .ok ((h.assign target.id value).weaken (by simp [Released.after, Stmt.released]))
  case store place value =>
    cases place <;> simp only [Stmt.uses, Place.uses, agree_append, agree_cons] at agree
    case inLocal root _ =>
      simp only [exec, agree.1.1, writePart_agree agree.1.2, Atom.agree agree.2]
      exact .ofValue _ fun whole => .ok (h.update (live root.id (.head _)) whole)
    case inState =>
      simp only [exec, Slot.agree agree.1.1, writePart_agree agree.1.2, Atom.agree agree.2]
      exact .ofValue _ fun _ => .ok h
  case delete slot =>
    simp only [exec, Slot.agree (slot := slot) agree]
    exact .ok h
  case branch condition _ _ ihYes ihNo =>
    simp only [exec, Atom.agree (atom := condition) agree]
    split
    · refine (ihYes world owns.2.1 h).weaken fun jump x => ?_
      cases jump <;> simp +contextual [Released.after, Stmt.released, mem_merge]
    · refine (ihNo world owns.2.2 h).weaken fun jump x => ?_
      cases jump <;> simp +contextual [Released.after, Stmt.released, mem_merge]
  case loop index count _ _ ih =>
    simp only [exec, Atom.agree (atom := count) agree]
    split
    · refine iterate_alike (fun _ _ _ world start => ?_) (fun x among => ?_) _ _ _
        (h.weaken fun _ among => mem_merge.mpr (.inl among))
      · exact ih world owns.2.1 ((start.assign index.id _).weaken fun _ => And.left)
      · exact of_decide_eq_true (List.all_eq_true.mp owns.2.2 x among)
    · exact .failed _
  case ret value =>
    match value with
    | none | some (.const ..) => exact .ok (h.weaken fun _ _ => trivial)
    | some (.var v) =>
      simp only [exec, agree v.id (.head _)]
      exact .ok ((h.release (live v.id (.head _))).weaken fun _ _ => trivial)
  case assert condition _ =>
    simp only [exec, Atom.agree (atom := condition) agree]
    split
    · exact .ok h
    · exact .failed _
  case emit args =>
    simp only [exec, Atom.agreeAll (atoms := args) agree]
    exact .ok h
  case release v => exact .ok ((h.release (live v.id (.head _))).weaken fun _ => List.mem_cons.mpr)
  case call target _ params _ args ih =>
    simp only [exec, Atom.agreeAll (atoms := args) agree]
    refine (ih world owns.2 (h.enter.assignAll params _)).bind fun _ _ _ _ after => .ok ?_
    cases target with
    | none => exact h.resume after
    | some target =>
      exact ((h.resume after).assign target.id _).weaken (by simp [Released.after, Stmt.released])

/-- On any heap, a call that passes the check does what it does on plain values. -/
theorem Call.runIn_heap {call : Call} (passes : call.function.passesOwnership) (allocator : Allocator)
    (context : Context) (storage : Storage) :
    call.runIn (.heap allocator) context storage = call.run context storage := by
  have alike := exec_alike allocator context _ ⟨storage, []⟩ passes
    (Represents.empty.assignAll (allocator := allocator) call.function.params call.args)
  have same {a b} (alike : Alike (fun _ _ => False) (call.function.body.released []) a b) :
      (a.bind fun exit => .ok (Receipt.mk exit.jump.value exit.world.storage exit.world.events)) =
        b.bind fun exit => .ok ⟨exit.jump.value, exit.world.storage, exit.world.events⟩ := by
    cases alike <;> rfl
  exact same alike

/-- Calls that pass the ownership check have, under any allocator, the trace that plain values give. -/
theorem trace_heap (allocator : Allocator) (storage : Storage) (calls : List (Context × Call))
    (pass : ∀ step ∈ calls, step.2.function.passesOwnership) :
    trace (.heap allocator) storage calls = trace .plain storage calls := by
  induction calls generalizing storage with
  | nil => rfl
  | cons step rest ih =>
    have ⟨first, others⟩ := List.forall_mem_cons.mp pass
    simp only [trace, Call.runIn_heap first, Call.run, ih _ others]

/-- The trace is the same whether `release` does nothing or lets memory be reused, in whatever order. -/
theorem release_transparency (one other : Allocator) (storage : Storage) (calls : List (Context × Call))
    (pass : ∀ step ∈ calls, step.2.function.passesOwnership) :
    trace (.heap one) storage calls = trace (.heap other) storage calls :=
  (trace_heap one storage calls pass).trans (trace_heap other storage calls pass).symm

end ProofForge
