import ProofForge
open ProofForge

def UNLIMITED : Nat := 2 ^ 256 - 1

/-- A fungible token with allowances, under ERC-20's method names. -/
contract Token where
  state owner : Address
  state supply : u256
  state balances : Map Address u256
  state allowances : Map Address (Map Address u256)

  event Transfer (src dst : Indexed Address) (amount : u256)
  event Approval (holder spender : Indexed Address) (amount : u256)

  init (supply : u256) := do
    self.owner := caller
    self.supply := supply
    self.balances[caller] := supply

  def debit (holder : Address) (amount : u256) := do
    require (self.balances[holder] ≥ amount) "Insufficient"
    self.balances[holder] -= amount

  def move (src dst : Address) (amount : u256) := do
    require (dst ≠ Address.zero) "BadReceiver"
    debit src amount
    self.balances[dst] += amount
    emit Transfer src dst amount

  entry transfer (to : Address) (amount : u256) : Bool := do
    move caller to amount
    return true

  entry approve (spender : Address) (amount : u256) : Bool := do
    require (spender ≠ Address.zero) "BadSpender"
    self.allowances[caller][spender] := amount
    emit Approval caller spender amount
    return true

  entry transferFrom (src to : Address) (amount : u256) : Bool := do
    let allowed := self.allowances[src][caller]
    if allowed ≠ UNLIMITED then
      require (allowed ≥ amount) "NotAllowed"
      self.allowances[src][caller] := allowed - amount
    move src to amount
    return true

  entry mint (to : Address) (amount : u256) := do
    require (caller = self.owner) "NotOwner"
    require (to ≠ Address.zero) "BadReceiver"
    self.supply += amount
    self.balances[to] += amount
    emit Transfer Address.zero to amount

  entry burn (amount : u256) := do
    debit caller amount
    self.supply -= amount
    emit Transfer caller Address.zero amount

  view balanceOf (who : Address) : u256 := do
    return self.balances[who]

  view allowance (holder spender : Address) : u256 := do
    return self.allowances[holder][spender]

  view totalSupply : u256 := do
    return self.supply

namespace Token

variable (context : Context) (before : Storage) (to amount : Nat)

theorem transfer_conserves_total :
    ((transfer to amount).run context before).Ensures fun after =>
      after.storage.balances.total = before.balances.total := by
  execute
  grind

theorem transfer_pays_the_receiver (other : context.caller ≠ to) :
    ((transfer to amount).run context before).Ensures fun after =>
      after.storage.balances to = before.balances to + amount := by
  execute
  grind

theorem only_the_owner_mints (stranger : context.caller ≠ before.owner) :
    (mint to amount).run context before = .failed "NotOwner" := by
  revert stranger
  execute
  grind

end Token
