import ProofForge
open ProofForge

def SLOTS : Nat := 2 + 1
def FEE_BPS : Nat := 30

/-- Every construct that the three examples leave out. -/
contract Features where
  enum Phase := early | late | over
  type Row := Array u8 SLOTS
  structure Account (balance : u128) (frozen : Bool) (row : Row)

  state phase : Phase
  state accounts : Map Address Account
  state ticks : u64

  event Moved (phase : Indexed Phase) (account : Account)
  event Pinged

  def tick : u64 := do
    self.ticks += 1
    return self.ticks

  def reversed (row : Row) : Row := do
    return #[row[2], row[1], row[0]]

  def ping := do
    emit Pinged

  entry advance : Phase := do
    if self.phase == Phase.early then
      self.phase := Phase.late
    else if self.phase == Phase.late then
      self.phase := Phase.over
      ping
    else
      fail "It is over"
    return self.phase

  entry deposit (amount : u64) (at_ : u8) := do
    require (!self.accounts[caller].frozen && amount > 0)
    self.accounts[caller].balance += u128 amount - mulDivUp (u128 amount) FEE_BPS 10000
    self.accounts[caller].row[at_] := 7
    emit Moved self.phase self.accounts[caller]

  entry close : Bool := do
    let known := caller ∈ self.accounts
    delete self.accounts[caller]
    return known && caller ∉ self.accounts

  /-- The left operand is read before the right one changes it. -/
  entry order : u64 := do
    return self.ticks * 100 + tick * 10 + self.ticks

  /-- The value comes before the index, and the old item before the value. -/
  entry storeOrder : Array u64 4 := do
    self.ticks := 0
    let mut items : Array u64 4 := #[0, 0, 0, 0]
    items[tick] := tick
    items[tick] += tick
    return items

  entry shortCircuit (go : Bool) : u64 := do
    self.ticks := 0
    let a := go || tick > 0
    let b := go && tick > 0 && tick > 0
    return if a ∧ ¬b then self.ticks else self.ticks * 10

  view turn (row : Row) : Account := do
    let mut turned := row
    turned := reversed turned
    let account : Account := ⟨1 <<< 100, true, turned⟩
    turned[0] := 9
    return account

  view firstOdd (row : Row) (count : u8) : u64 := do
    let mut found := 99
    for i in bounded count SLOTS do
      if row[i] % 2 == 0 then
        continue
      found := i
      break
    return found

  view mix (a b : u8) : u8 := do
    let a' := wrappingSub a b
    let a' := a' ^^^ (max a b >>> 1)
    let mut out := (a' &&& 0xf0) ||| (min a b / 2)
    out -= 2 ^ 3 - 7
    out *= (1 : u8)
    return out

  view clock : u64 := do
    require (selfAddress ≠ Address.zero)
    return blockTime

namespace Features

theorem deposit_needs_an_amount (context : Context) (before : Storage) (at_ : Nat) :
    (deposit 0 at_).run context before = .failed "AssertionFailed" := by
  execute

theorem closing_takes_the_balance_away (context : Context) (before : Storage) :
    (close.run context before).Ensures fun after =>
      after.storage.accounts.total Account.balance + Account.balance (before.accounts context.caller) =
        before.accounts.total Account.balance := by
  execute
  grind [Account.balance]

theorem order_from_nothing :
    (order.run { caller := 1 } .empty).Succeeds fun after => after.returned.toNat = 11 := by
  decide +kernel

end Features
