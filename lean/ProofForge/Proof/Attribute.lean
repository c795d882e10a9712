import Lean.Meta.Tactic.Simp.RegisterCommand

/-- The rules that run a contract on symbolic values. -/
register_simp_attr execution
