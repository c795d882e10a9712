;; NEP-145. A balance is its total and then what is available of it, under the key ff 00 00 00 and the
;; account's name. No state variable has that prefix, since the long form of a number starts at 255.
(module
  (@buffer $balance 32)
  (@buffer $balance.key 72)
  (@buffer $balance.most 16)
  (@buffer $balance.json 128)
  (global $balance.key_length (mut i32) (i32.const 0))

  ;; Yields whether the account is registered. If not, its balance is zero.
  (func $balance.load (param $account i32) (result i32)
    (global.set $balance.key_length (i32.add (i32.load (local.get $account)) (i32.const 4)))
    (call $copy (@address $balance.key) (local.get $account) (i32.const 72))
    (i32.store (@address $balance.key) (i32.const 255))
    (call $clear (@address $balance) (i32.const 32))
    (call $storage.read (@address $balance.key) (@at_most (i32.const 68) (global.get $balance.key_length))
      (@address $balance) (i32.const 32)))

  (func $balance.load_caller (result i32)
    (call $env.read_caller)
    (call $balance.load (@address $env.caller)))

  (func $balance.save
    (call $storage.write (@address $balance.key) (@at_most (i32.const 68) (global.get $balance.key_length))
      (@address $balance) (i32.const 32)))

  ;; The total, less the stake for the balance's own record.
  (func $balance.most_available (result i32)
    (drop
      (call $limbs.sub (@address $balance.most) (@address $balance) (@constant $LEAST_BALANCE) (i32.const 16)))
    (@address $balance.most))

  (func $balance.answer (param $from i32) (param $size i32)
    (call $value_return (i64.extend_i32_u (local.get $size)) (i64.extend_i32_u (local.get $from))))

  (func $balance.report
    (global.set $out (@address $balance.json))
    (call $out.bytes (@text "{\"total\":") (i32.const 9))
    (call $out.wide (@constant $BALANCE_TOTAL) (i32.const 16))
    (call $out.bytes (@text ",\"available\":") (i32.const 13))
    (call $out.wide (@address $balance 16) (i32.const 16))
    (call $out.byte (i32.const 125))
    (call $balance.answer (@address $balance.json) (i32.sub (global.get $out) (@address $balance.json))))

  ;; The standard's arguments are all optional, and may be null. `allowed` and the result have a bit for
  ;; each: 1 `account_id`, 2 `amount`, 4 `registration_only` and 8 `force`. A flag that is false is absent.
  (@buffer $balance.account 72)
  (@buffer $balance.amount 16)
  (func $balance.arguments (param $allowed i32) (result i32)
    (local $given i32) (local $member i32)
    (call $near.open_input)
    (if (i32.eqz (call $near.register_size)) (then (return (i32.const 0))))
    (call $json.expect (i32.const 123))
    (if (i32.eqz (call $balance.skips (i32.const 125)))
      (then
        (loop $members
          (call $json.require (i32.and (local.get $allowed) (local.tee $member (call $balance.member))))
          (local.set $allowed (i32.xor (local.get $allowed) (local.get $member)))
          (call $json.expect (i32.const 58))
          (if (call $balance.value (local.get $member))
            (then (local.set $given (i32.or (local.get $given) (local.get $member)))))
          (br_if $members (call $balance.skips (i32.const 44))))
        (call $json.expect (i32.const 125))))
    (call $near.close_input)
    (local.get $given))

  (func $balance.skips (param $token i32) (result i32)
    (if (i32.eq (call $json.token) (local.get $token)) (then (return (i32.const 1))))
    (global.set $json.cursor (i32.sub (global.get $json.cursor) (i32.const 1)))
    (i32.const 0))

  (func $balance.member (result i32)
    (if (call $json.match (@text "account_id\ff")) (then (return (i32.const 1))))
    (if (call $json.match (@text "amount\ff")) (then (return (i32.const 2))))
    (if (call $json.match (@text "registration_only\ff")) (then (return (i32.const 4))))
    (i32.shl (call $json.match (@text "force\ff")) (i32.const 3)))

  (func $balance.value (param $member i32) (result i32)
    (if (call $balance.skips (i32.const 110))
      (then
        (call $json.require (call $equal (global.get $json.cursor) (@text "ull") (i32.const 3)))
        (global.set $json.cursor (i32.add (global.get $json.cursor) (i32.const 3)))
        (return (i32.const 0))))
    (if (i32.gt_u (local.get $member) (i32.const 2)) (then (return (i32.wrap_i64 (call $json.bool)))))
    (if (i32.eq (local.get $member) (i32.const 1))
      (then
        (call $json.address (@address $balance.account))
        (call $json.require (i32.load (@address $balance.account))))
      (else (call $json.wide (@address $balance.amount) (i32.const 16))))
    (i32.const 1))

  (func $balance.require_one_yocto
    (call $near.refuse_deposit)
    (call $deposit.require_any))

  (func $storage_deposit
    (local $given i32)
    (call $near.read_deposit)
    (call $env.read_caller)
    (local.set $given (call $balance.arguments (i32.const 5)))
    (if (i32.eqz
          (call $balance.load
            (select (@address $balance.account) (@address $env.caller)
              (i32.and (local.get $given) (i32.const 1)))))
      (then
        (if (call $amount.subtract (@address $deposit.spare) (@constant $LEAST_BALANCE))
          (then (@fail "The deposit is less than the minimum storage balance")))
        (call $copy (@address $balance) (@constant $LEAST_BALANCE) (i32.const 16))))
    (if (i32.and (local.get $given) (i32.const 4))
      (then
        (if (call $limbs.used (@address $deposit.spare) (i32.const 16))
          (then (call $deposit.hand_back (call $deposit.payer) (@address $deposit.spare)))))
      (else
        (drop (call $amount.add (@address $balance) (@address $deposit.spare)))
        (drop (call $amount.add (@address $balance 16) (@address $deposit.spare)))))
    (call $balance.save)
    (call $balance.report))

  (func $storage_withdraw
    (call $balance.require_one_yocto)
    (if (i32.eqz (call $balance.load_caller)) (then (@fail "The account is not registered")))
    (if (i32.eqz (call $balance.arguments (i32.const 2)))
      (then (call $copy (@address $balance.amount) (@address $balance 16) (i32.const 16))))
    (if (call $amount.subtract (@address $balance 16) (@address $balance.amount))
      (then (@fail "The amount is more than the available storage balance")))
    (drop (call $amount.subtract (@address $balance) (@address $balance.amount)))
    (call $balance.save)
    (if (call $limbs.used (@address $balance.amount) (i32.const 16))
      (then (call $deposit.hand_back (@address $env.caller) (@address $balance.amount))))
    (call $balance.report))

  ;; The state that a balance paid for is the contract's, so `force` leaves both that and its stake.
  (func $storage_unregister
    (local $forced i32)
    (call $balance.require_one_yocto)
    (local.set $forced (call $balance.arguments (i32.const 8)))
    (if (i32.eqz (call $balance.load_caller))
      (then
        (call $balance.answer (@text "false") (i32.const 5))
        (return)))
    (if (i32.eqz
          (i32.or (local.get $forced)
            (call $equal (call $balance.most_available) (@address $balance 16) (i32.const 16))))
      (then (@fail "The storage balance is in use")))
    (call $storage.remove (@address $balance.key) (global.get $balance.key_length) (i32.const 32))
    (drop (call $amount.add (@address $balance 16) (@constant $LEAST_BALANCE)))
    (call $deposit.hand_back (@address $env.caller) (@address $balance 16))
    (call $balance.answer (@text "true") (i32.const 4)))

  (func $storage_balance_of
    (call $near.refuse_deposit)
    (call $json.require (call $balance.arguments (i32.const 1)))
    (if (call $balance.load (@address $balance.account))
      (then (call $balance.report))
      (else (call $balance.answer (@text "null") (i32.const 4)))))

  (func $storage_balance_bounds
    (call $near.refuse_deposit)
    (drop (call $balance.arguments (i32.const 0)))
    (call $balance.answer (@constant $BALANCE_BOUNDS) (@constant $BALANCE_BOUNDS_SIZE))))
