import ProofForge.Proof.Attribute
import ProofForge.Proof.Maps
import ProofForge.Semantics

/-! `execute` runs a call on symbolic values, and leaves what is to be shown about numbers and maps. -/
namespace ProofForge

namespace Outcome

variable {α β γ : Type} {outcome yes no : Outcome α} {next : α → Outcome β} {claim : α → Prop}
  {value : α} {name : String} {test : Prop} [Decidable test]

/-- Keeps `simp` out of the rest of a program until it knows the values that the rest starts from. -/
@[congr] theorem bind_congr {other : Outcome α} (same : outcome = other) :
    outcome.bind next = other.bind next :=
  same ▸ rfl

@[execution] theorem ok_bind : (ok value).bind next = next value := (rfl)

@[execution] theorem failed_bind : (failed name).bind next = failed name := (rfl)

@[execution] theorem ite_bind :
    (if test then yes else no).bind next = if test then yes.bind next else no.bind next := by
  split <;> rfl

@[execution] theorem bind_bind {last : β → Outcome γ} :
    (outcome.bind next).bind last = outcome.bind fun value => (next value).bind last := by
  cases outcome <;> rfl

@[execution] theorem ensures_ok : (ok value).Ensures claim ↔ claim value := .rfl

@[execution] theorem ensures_failed : (failed name).Ensures claim ↔ True := .rfl

@[execution] theorem ensures_ite :
    (if test then yes else no).Ensures claim ↔ (test → yes.Ensures claim) ∧ (¬test → no.Ensures claim) := by
  split <;> simp [*]

@[execution] theorem ensures_bind {claim : β → Prop} :
    (outcome.bind next).Ensures claim ↔ outcome.Ensures fun value => (next value).Ensures claim := by
  cases outcome <;> rfl

@[execution] theorem succeeds_ok : (ok value).Succeeds claim ↔ claim value := .rfl

@[execution] theorem succeeds_failed : (failed name).Succeeds claim ↔ False := .rfl

@[execution] theorem succeeds_ite :
    (if test then yes else no).Succeeds claim ↔
      (test → yes.Succeeds claim) ∧ (¬test → no.Succeeds claim) := by
  split <;> simp [*]

theorem Ensures.of_ok (ensures : outcome.Ensures claim) (ran : outcome = ok value) : claim value := by
  subst ran
  exact ensures

theorem Ensures.imply {weaker : α → Prop} (ensures : outcome.Ensures claim)
    (so : ∀ value, claim value → weaker value) :
    outcome.Ensures weaker := by
  cases outcome with
  | ok value => exact so value ensures
  | failed => trivial

instance [DecidablePred claim] : Decidable (outcome.Succeeds claim) := by
  cases outcome <;> unfold Succeeds <;> infer_instance

end Outcome

section
variable {n position other id : Nat} {b : Bool} {value new : Value} {locals : Locals} {items : List Value}

@[execution, grind =] theorem Value.toNat_num : (Value.num n).toNat = n := (rfl)
@[execution, grind =] theorem Value.toNat_zero : Value.zero.toNat = 0 := (rfl)
@[execution] theorem Value.toNat_ofBool : (Value.ofBool b).toNat = b.toNat := (rfl)
@[execution] theorem Value.toBool_ofBool : (Value.ofBool b).toBool = b := by cases b <;> rfl
@[execution] theorem Value.toBool_num : (Value.num n).toBool = (n != 0) := (rfl)
@[execution] theorem Value.toBool_zero : Value.zero.toBool = false := (rfl)
@[execution, grind =] theorem Value.get_zero : Value.zero.get position = .zero := (rfl)
@[execution] theorem Value.get_ofList : (Value.ofList items).get position = items.getD position .zero := (rfl)

@[execution, grind =] theorem Value.get_set :
    (value.set position new).get other = if other = position then new else value.get other := (rfl)

@[execution] theorem Locals.get_set :
    (locals.set id value).get other = if other = id then value else locals.get other := (rfl)

@[execution] theorem Storage.table_put {storage : Storage} {name other : String} {key new} :
    (storage.put name key new).table other =
      if other = name then (storage.table name).put key new else storage.table other := (rfl)

@[execution] theorem Storage.table_empty {name : String} : Storage.empty.table name = {} := (rfl)
@[execution, grind =] theorem Table.get_empty {key} : Table.get {} key = .zero := (rfl)
@[execution, grind =] theorem Table.total_empty {measure} : Table.total {} measure = 0 := (rfl)

@[execution] theorem Memory.plain_empty : plain.empty = .empty := (rfl)
@[execution] theorem Memory.plain_get : plain.get = Locals.get := (rfl)
@[execution] theorem Memory.plain_assign : plain.assign = Locals.set := (rfl)
@[execution] theorem Memory.plain_update : plain.update = Locals.set := (rfl)
@[execution] theorem Memory.plain_release : plain.release locals id = locals := (rfl)
@[execution] theorem Memory.plain_enter : plain.enter locals = .empty := (rfl)
@[execution] theorem Memory.plain_resume {helper} : plain.resume locals helper = locals := (rfl)

end

attribute [execution] Call.run Call.runIn exec Exit.andThen Expr.eval Atom.eval Atom.type Ty.bits fit
  BinaryOp.apply CompareOp.apply Context.read Step.position Slot.key readPart writePart Jump.value World.put
  Memory.assignAll Outcome.map MapView.total MapView.contains Table.get_put Table.contains_put
  Nat.blt_eq Nat.ble_eq
attribute [grind =] Table.get_put Table.contains_put

/-- The rule for a loop. `invariant i` holds before the round with index `i`, and at the end. -/
theorem loop_invariant {round : Nat → Locals → World → Outcome (Exit Locals)} {claim : Exit Locals → Prop}
    {count : Nat} {locals : Locals} {world : World} (invariant : Nat → Locals → World → Prop)
    (start : invariant 0 locals world)
    (step : ∀ index locals world, index < count → invariant index locals world →
      (round index locals world).Ensures fun exit =>
        match exit.jump with
        | .ret _ => claim exit
        | .leave => claim { exit with jump := .next }
        | _ => invariant (index + 1) exit.memory exit.world)
    (finish : ∀ locals world, invariant count locals world → claim ⟨.next, locals, world⟩) :
    (iterate round 0 count locals world).Ensures claim := by
  suffices ∀ left index locals world, index + left = count → invariant index locals world →
      (iterate round index left locals world).Ensures claim from this count 0 _ _ (by omega) start
  intro left
  induction left with
  | zero => exact fun _ _ _ last holds => finish _ _ (last ▸ holds)
  | succ left ih =>
    refine fun index _ _ sum holds => Outcome.ensures_bind.mpr ((step index _ _ (by omega) holds).imply ?_)
    intro ⟨jump, _, _⟩ after
    cases jump with
    | next | again => exact ih _ _ _ (by omega) after
    | leave | ret => exact after

/-- Runs the calls in the goal symbolically, as far as the next loop. -/
macro "execute" place:(Lean.Parser.Tactic.location)? : tactic =>
  `(tactic| set_option maxRecDepth 20000 in simp (maxSteps := 2000000) [execution] $[$place]?)

end ProofForge
