;; Others' tokens on NEAR: a payment that `ft_on_transfer` brings, and what a failed transfer leaves owed.
;; near_assets.py supplies the readers and writers of JSON.
(module
  ;; While a token has brought the call, `$env.caller` is whoever sent the tokens.
  (global $assets.is_brought (mut i32) (i32.const 0))
  (@buffer $assets.token 72)

  (func $deposit.payer (result i32)
    (if (global.get $assets.is_brought)
      (then (call $copy (@address $promise.payer) (@address $env.caller) (i32.const 72)))
      (else
        (call $refund_to_account_id (i64.const 0))
        (call $near.take_account (@address $promise.payer))))
    (@address $promise.payer))

  ;; No token may speak for the contract itself, whose callbacks trust their caller.
  (func $assets.accept (param $sender i32)
    (call $predecessor_account_id (i64.const 0))
    (call $near.take_account (@address $assets.token))
    (call $text.copy (@address $env.caller) (local.get $sender) (i32.const 64))
    (global.set $assets.is_brought (i32.const 1))
    (call $env.read_self_address)
    (call $json.require (i32.load (@address $env.caller)))
    (call $json.require
      (i32.eqz (call $text.equal (@address $env.caller) (@address $env.self_address) (i32.const 64)))))

  ;; A stranger is refused even if it brings nothing, since it has named the caller.
  (func $assets.collect (param $token i32) (param $amount i32)
    (if (global.get $assets.is_brought)
      (then
        (if (i32.eqz (call $text.equal (local.get $token) (@address $assets.token) (i32.const 64)))
          (then (@fail "WrongToken"))))
      (else
        (if (call $limbs.used (local.get $amount) (i32.const 16)) (then (@fail "InsufficientFunds"))))))

  ;; The stake for an owed amount is taken ahead, so that recording one cannot fail.
  (func $assets.send (param $token i32) (param $to i32) (param $amount i32)
    (call $deposit.take (@constant $OWED_BYTES) (i32.const 0))
    (drop (call $owed.deliver (local.get $token) (local.get $to) (local.get $amount) (call $deposit.payer))))

  ;; An owed amount is under the key ff 01 00 00, the token with its length, and the recipient. Later
  ;; versions of the code must read these, and the arguments of `resolve_send`, as they are.
  (@buffer $owed.amount 16)
  (@buffer $owed.key 144)
  (@buffer $owed.answer 8)
  (global $owed.key_length (mut i32) (i32.const 0))

  (func $owed.load (result i32)
    (local $end i32)
    (i32.store (@address $owed.key) (i32.const 0x1ff))
    (local.set $end (call $text.join (@address $owed.key 4) (@constant $OWED_TOKEN) (i32.const 1) (i32.const 64)))
    (global.set $owed.key_length
      (i32.sub (call $text.join (local.get $end) (@constant $OWED_TO) (i32.const 0) (i32.const 64))
        (@address $owed.key)))
    (call $storage.read (@address $owed.key) (global.get $owed.key_length) (@address $owed.amount) (i32.const 16)))

  ;; The standard's `ft_transfer` returns nothing. One that says `false` is taken at its word.
  (func $owed.was_delivered (result i32)
    (if (i32.eqz (call $promise.succeeded)) (then (return (i32.const 0))))
    (if (i32.ne (call $near.register_size) (i32.const 5)) (then (return (i32.const 1))))
    (call $near.take (@address $owed.answer))
    (i32.eqz (call $equal (@address $owed.answer) (@text "false") (i32.const 5))))

  ;; To the payer's storage balance if there is one, so that the same stake serves the next transfer.
  (func $owed.return_stake
    (call $deposit.price (@constant $OWED_BYTES))
    (if (call $balance.load (@constant $OWED_PAYER))
      (then
        (drop (call $amount.add (@address $balance) (@address $deposit.cost)))
        (drop (call $amount.add (@address $balance 16) (@address $deposit.cost)))
        (call $balance.save))
      (else (call $deposit.hand_back (@constant $OWED_PAYER) (@address $deposit.cost)))))

  (func $resolve_send
    (if (i32.eqz (call $promise.is_callback)) (then (@fail "NotCallback")))
    (call $owed.read_send)
    (if (call $owed.was_delivered)
      (then
        (call $owed.return_stake)
        (call $balance.answer (@text "true") (i32.const 4))
        (return)))
    (if (call $owed.load) (then (call $owed.return_stake)))
    (drop (call $amount.add (@address $owed.amount) (@constant $OWED_SENT)))
    (call $storage.write (@address $owed.key) (global.get $owed.key_length) (@address $owed.amount) (i32.const 16))
    (call $owed.announce)
    (call $balance.answer (@text "false") (i32.const 5)))

  ;; The record goes before the transfer starts, and its stake travels with the transfer.
  (func $claim_owed
    (call $balance.require_one_yocto)
    (call $owed.read_account)
    (if (i32.eqz (call $owed.load)) (then (@fail "NothingOwed")))
    (call $storage.remove (@address $owed.key) (global.get $owed.key_length) (i32.const 16))
    (call $promise_return
      (call $owed.deliver (@constant $OWED_TOKEN) (@constant $OWED_TO) (@address $owed.amount)
        (@constant $OWED_TO))))

  (func $owed_balance_of
    (call $near.refuse_deposit)
    (call $owed.read_account)
    (drop (call $owed.load))
    (global.set $out (@address $balance.json))
    (call $out.wide (@address $owed.amount) (i32.const 16))
    (call $balance.answer (@address $balance.json) (i32.sub (global.get $out) (@address $balance.json)))))
