import Lean.Elab.Deriving.ToExpr
import ProofForge.Ir

/-! The IR as kernel terms. A call names its helper's definition instead of repeating it. -/
namespace ProofForge

open Lean

deriving instance ToExpr for Span
deriving instance ToExpr for Ty
deriving instance ToExpr for Var
deriving instance ToExpr for Atom
deriving instance ToExpr for Step
deriving instance ToExpr for Slot
deriving instance ToExpr for Place
deriving instance ToExpr for BinaryOp
deriving instance ToExpr for CompareOp
deriving instance ToExpr for EnvKey
deriving instance ToExpr for Expr
deriving instance ToExpr for Role
deriving instance ToExpr for StateVariable
deriving instance ToExpr for EventField
deriving instance ToExpr for Event

/-- The definition that holds a function of the contract `owner`. -/
def definitionOf (owner : Name) (function : String) : Name := (owner.str function).str "ir"

def Stmt.quote (owner : Name) : Stmt → Lean.Expr
  | .skip => mkConst ``skip
  | .seq first rest => mkApp2 (mkConst ``seq) (first.quote owner) (rest.quote owner)
  | .located span body => mkApp2 (mkConst ``located) (toExpr span) (body.quote owner)
  | .assign target value => mkApp2 (mkConst ``assign) (toExpr target) (toExpr value)
  | .store place value => mkApp2 (mkConst ``store) (toExpr place) (toExpr value)
  | .delete slot => mkApp (mkConst ``delete) (toExpr slot)
  | .branch condition yes no =>
    mkApp3 (mkConst ``branch) (toExpr condition) (yes.quote owner) (no.quote owner)
  | .loop index count limit body =>
    mkApp4 (mkConst ``loop) (toExpr index) (toExpr count) (toExpr limit) (body.quote owner)
  | .leave => mkConst ``leave
  | .again => mkConst ``again
  | .ret value => mkApp (mkConst ``ret) (toExpr value)
  | .assert condition failure => mkApp2 (mkConst ``assert) (toExpr condition) (toExpr failure)
  | .fail failure => mkApp (mkConst ``fail) (toExpr failure)
  | .emit event args => mkApp2 (mkConst ``emit) (toExpr event) (toExpr args)
  | .release var => mkApp (mkConst ``release) (toExpr var)
  | .call target helper params _ args =>
    let body := mkApp (mkConst ``Function.body) (mkConst (definitionOf owner helper))
    mkApp5 (mkConst ``call) (toExpr target) (toExpr helper) (toExpr params) body (toExpr args)

def Function.quote (owner : Name) (f : Function) : Lean.Expr :=
  mkApp7 (mkConst ``Function.mk) (toExpr f.name) (toExpr f.role) (toExpr f.params) (toExpr f.result)
    (toExpr f.locals) (f.body.quote owner) (toExpr f.span)

def Contract.quote (owner : Name) (c : Contract) : Lean.Expr :=
  let _ : ToExpr Function := ⟨fun f => mkConst (definitionOf owner f.name), mkConst ``Function⟩
  mkApp5 (mkConst ``Contract.mk) (toExpr c.name) (toExpr c.state) (toExpr c.events) (toExpr c.functions)
    (toExpr c.span)

end ProofForge
