;; NEP-145 for a contract that is its own token. An account is registered while it has an entry in the
;; ledger. What it has deposited beyond that is a balance of storage_balances.wat, if it is enough for one.
(module
  (@buffer $registration.total 16)

  (func $registration.total_shown (result i32)
    (drop
      (call $limbs.add (@address $registration.total) (@address $balance) (@constant $REGISTRATION) (i32.const 16)))
    (@address $registration.total))

  (func $registration.storage_deposit
    (local $given i32) (local $account i32)
    (call $near.read_deposit)
    (call $env.read_caller)
    (local.set $account
      (select (@address $balance.account) (@address $env.caller)
        (i32.and (local.tee $given (call $balance.arguments (i32.const 5))) (i32.const 1))))
    (if (i32.eqz (call $ledger.load (local.get $account)))
      (then
        (if (call $amount.subtract (@address $deposit.spare) (@constant $REGISTRATION))
          (then (@fail "The attached deposit is less than the minimum storage balance")))
        (call $ledger.save)))
    (if (i32.and (i32.eqz (i32.and (local.get $given) (i32.const 4)))
          (i32.or (call $balance.load (local.get $account))
            (i32.ge_s (call $limbs.compare (@address $deposit.spare) (@constant $LEAST_BALANCE) (i32.const 16))
              (i32.const 0))))
      (then (call $registration.add_spare))
      (else
        (if (call $limbs.used (@address $deposit.spare) (i32.const 16))
          (then (call $deposit.hand_back (call $deposit.payer) (@address $deposit.spare))))))
    (call $balance.report))

  ;; A new balance first pays for its own record.
  (func $registration.add_spare
    (if (i32.eqz (call $limbs.used (@address $balance) (i32.const 16)))
      (then (drop (call $amount.subtract (@address $balance 16) (@constant $LEAST_BALANCE)))))
    (drop (call $amount.add (@address $balance) (@address $deposit.spare)))
    (drop (call $amount.add (@address $balance 16) (@address $deposit.spare)))
    (call $balance.save))

  (func $registration.storage_withdraw
    (if (call $balance.load_caller) (then (call $storage_withdraw) (return)))
    (call $balance.require_one_yocto)
    (if (i32.eqz (call $ledger.load (@address $env.caller))) (then (@fail "The account is not registered")))
    (drop (call $balance.arguments (i32.const 2)))
    (if (call $limbs.used (@address $balance.amount) (i32.const 16))
      (then (@fail "The amount is more than the available storage balance")))
    (call $balance.report))

  ;; `force` burns nothing, since only the contract's own code changes the supply. What comes back is the
  ;; stake that is freed: a mint pays no more than that for the entry that it makes.
  (func $registration.storage_unregister
    (call $balance.require_one_yocto)
    (drop (call $balance.arguments (i32.const 8)))
    (call $env.read_caller)
    (if (i32.eqz (call $ledger.load (@address $env.caller)))
      (then
        (call $balance.answer (@text "false") (i32.const 5))
        (return)))
    (if (call $limbs.used (@constant $LEDGER_ENTRY) (i32.const 16))
      (then (@fail "The account still holds tokens")))
    (call $deposit.measure)
    (call $ledger.remove)
    (call $deposit.price (i64.sub (global.get $deposit.usage) (call $storage_usage)))
    (call $deposit.hand_back (@address $env.caller) (@address $deposit.cost))
    (if (call $balance.load_caller)
      (then (call $storage_unregister))
      (else (call $balance.answer (@text "true") (i32.const 4)))))

  (func $registration.storage_balance_of
    (call $near.refuse_deposit)
    (call $json.require (call $balance.arguments (i32.const 1)))
    (drop (call $balance.load (@address $balance.account)))
    (if (call $ledger.load (@address $balance.account))
      (then (call $balance.report))
      (else (call $balance.answer (@text "null") (i32.const 4))))))
