;; Others' tokens on CosmWasm. A token is a text: "native:" and a denomination, or "cw20:" and an address.
;;
;; A due is what one `Paid` parameter still waits for, in 16 bytes, and then in 24 the surplus that its token
;; showed before it was asked to pay. A surplus is the contract's balance less `held()`, and has a sign.
(module
  ;; These hide cosmwasm.wat's. They may be called twice, and in the middle of reading the message.
  (func $env.read_caller
    (call $assets.read_once (@address $env.caller) (global.get $cosmwasm.info) (@text "\"sender\":") (i32.const 9)))

  (func $env.read_self_address
    (call $assets.read_once (@address $env.self_address) (global.get $cosmwasm.env) (@text "\"address\":")
      (i32.const 10)))

  (func $assets.read_once (param $text i32) (param $region i32) (param $name i32) (param $size i32)
    (local $cursor i32)
    (if (i32.load (local.get $text)) (then (return)))
    (local.set $cursor (global.get $json.cursor))
    (call $json.require (call $cosmwasm.find (local.get $region) (local.get $name) (local.get $size)))
    (call $json.string (local.get $text) (@constant $ADDRESS_BYTES))
    (global.set $json.cursor (local.get $cursor)))

  ;; What is written between these two joins the messages that go out after the body.
  (global $assets.resume (mut i32) (i32.const 0))
  (func $assets.begin_message
    (global.set $assets.resume (global.get $out))
    (global.set $out (i32.add (@address $payments) (global.get $payments.size))))

  (func $assets.end_message
    (global.set $payments.size (i32.sub (global.get $out) (@address $payments)))
    (global.set $out (global.get $assets.resume)))

  ;; Counts the calls whose CW20s are under way: pulled and not yet credited, or debited and not yet sent. Others'
  ;; code can run meanwhile, and the balance then shows a surplus that is somebody's. No call leaves the key behind.
  (@buffer $assets.under_way 4)
  (func $assets.count_under_way (param $change i32)
    (drop (call $assets.is_under_way))
    (i32.store (@address $assets.under_way) (i32.add (i32.load (@address $assets.under_way)) (local.get $change)))
    (if (i32.load (@address $assets.under_way))
      (then
        (call $storage.write (@constant $UNDER_WAY_KEY) (i32.const 2) (@address $assets.under_way) (i32.const 4)))
      (else (call $storage.remove (@constant $UNDER_WAY_KEY) (i32.const 2) (i32.const 4)))))

  (func $assets.is_under_way (result i32)
    (call $storage.read (@constant $UNDER_WAY_KEY) (i32.const 2) (@address $assets.under_way) (i32.const 4)))

  (func $assets.refuse_under_way
    (if (call $assets.is_under_way) (then (@fail "Reentered"))))

  ;; Not zero if the transfer of a CW20 waits behind another message.
  (global $assets.transfer_waits (mut i32) (i32.const 0))

  (func $assets.is_cw20 (param $token i32) (result i32)
    (call $equal (i32.add (local.get $token) (i32.const 4)) (@text "cw20:") (i32.const 5)))

  ;; The start and the length of what follows a token's prefix.
  (func $assets.name (param $token i32) (result i32)
    (i32.add (local.get $token) (select (i32.const 9) (i32.const 11) (call $assets.is_cw20 (local.get $token)))))

  (func $assets.name_size (param $token i32) (result i32)
    (i32.sub (i32.load (local.get $token))
      (select (i32.const 5) (i32.const 7) (call $assets.is_cw20 (local.get $token)))))

  (func $assets.write_name (param $token i32)
    (call $out.string (call $assets.name (local.get $token)) (call $assets.name_size (local.get $token))))

  ;; Whether `token` is of that kind and has the name in `text`. A denomination may look like an address.
  (func $assets.is (param $token i32) (param $is_cw20 i32) (param $text i32) (result i32)
    (if (i32.or (i32.ne (call $assets.is_cw20 (local.get $token)) (local.get $is_cw20))
          (i32.ne (call $assets.name_size (local.get $token)) (i32.load (local.get $text))))
      (then (return (i32.const 0))))
    (call $equal (call $assets.name (local.get $token)) (i32.add (local.get $text) (i32.const 4))
      (i32.load (local.get $text))))

  ;; A denomination is a letter, and then 2 to 127 letters, digits and "-./:_". A CW20 must tell a balance.
  (func $assets.bind (param $token i32)
    (local $name i32) (local $size i32) (local $char i32)
    (local.set $name (call $assets.name (local.get $token)))
    (local.set $size (call $assets.name_size (local.get $token)))
    (if (call $assets.is_cw20 (local.get $token))
      (then
        (call $json.require (local.get $size))
        (call $json.require (i32.eqz (call $addr_validate (call $region.of (local.get $name) (local.get $size)))))
        (call $assets.ask_balance (local.get $token))
        (return)))
    (call $json.require (call $equal (i32.add (local.get $token) (i32.const 4)) (@text "native:") (i32.const 7)))
    (call $json.require (i32.ge_u (local.get $size) (i32.const 3)))
    (loop $chars
      (local.set $size (i32.sub (local.get $size) (i32.const 1)))
      (local.set $char (i32.load8_u (i32.add (local.get $name) (local.get $size))))
      (call $json.require
        (i32.or (i32.lt_u (i32.sub (i32.or (local.get $char) (i32.const 32)) (i32.const 97)) (i32.const 26))
          (i32.and (i32.ne (local.get $size) (i32.const 0))
            (i32.or (i32.lt_u (i32.sub (local.get $char) (i32.const 45)) (i32.const 14))
              (i32.eq (local.get $char) (i32.const 95))))))
      (br_if $chars (local.get $size))))

  ;; Leaves the contract's balance in the low 16 bytes of $assets.number.
  (@buffer $assets.number 24)
  (func $assets.ask_balance (param $token i32)
    (local $resume i32) (local $answer i32)
    (call $env.read_self_address)
    (local.set $resume (global.get $out))
    (global.set $out (@address $assets.request))
    (call $assets.write_balance_query (local.get $token))
    (local.set $answer
      (call $query_chain
        (call $region.of (@address $assets.request) (i32.sub (global.get $out) (@address $assets.request)))))
    (global.set $out (local.get $resume))
    (call $json.require
      (call $cosmwasm.begins_with (local.get $answer) (@text "{\"ok\":{\"ok\":") (i32.const 12)))
    (drop (call $cosmwasm.open (local.get $answer)))
    (global.set $json.cursor (i32.add (global.get $json.cursor) (i32.const 12)))
    (call $json.binary (@address $assets.binary))
    (drop (call $assets.open_binary (@address $assets.binary)))
    (call $json.require (call $cosmwasm.seek (@text "\"balance\":") (i32.const 10)))
    (call $json.wide (@address $assets.number) (i32.const 16))
    (call $deallocate (local.get $answer)))

  ;; Points the JSON reader at what $json.binary has decoded, and returns its end.
  (@buffer $assets.binary 8)
  (func $assets.open_binary (param $binary i32) (result i32)
    (global.set $json.cursor (i32.load (local.get $binary)))
    (i32.store8
      (local.tee $binary (i32.add (global.get $json.cursor) (i32.load offset=4 (local.get $binary))))
      (i32.const 0))
    (local.get $binary))

  (func $assets.find_surplus (param $token i32) (param $held i32)
    (call $assets.ask_balance (local.get $token))
    (i64.store (@address $assets.number 16)
      (i64.sub (i64.const 0)
        (i64.extend_i32_u
          (call $limbs.sub (@address $assets.number) (@address $assets.number) (local.get $held) (i32.const 16))))))

  ;; The coin that was read last: its amount, and then its denomination.
  (@buffer $assets.coin 148)
  (func $assets.open_funds
    (call $json.require (call $cosmwasm.find (global.get $cosmwasm.info) (@text "\"funds\":") (i32.const 8))))

  (func $assets.next_coin (result i32)
    (drop (call $json.token))
    (if (i32.eqz (call $json.consumes (i32.const 123))) (then (return (i32.const 0))))
    (global.set $json.cursor (i32.sub (global.get $json.cursor) (i32.const 1)))
    (call $clear (@address $assets.coin) (i32.const 148))
    (call $assets.read_coin)
    (i32.const 1))

  (func $assets.take_from_coin (param $token i32) (param $due i32)
    (if (call $assets.is (local.get $token) (i32.const 0) (@address $assets.coin 16))
      (then
        (call $wide.min (@address $assets.number) (local.get $due) (@address $assets.coin) (i32.const 16))
        (drop (call $limbs.sub (local.get $due) (local.get $due) (@address $assets.number) (i32.const 16)))
        (drop
          (call $limbs.sub (@address $assets.coin) (@address $assets.coin) (@address $assets.number)
            (i32.const 16))))))

  ;; What no parameter has taken could never leave again, unless it is the attached value.
  (func $assets.refuse_rest
    (if (call $limbs.used (@address $assets.coin) (i32.const 16)) (then (@fail "NotPayable"))))

  (func $assets.accept_rest
    (if (call $assets.is (@constant $NATIVE_TOKEN) (i32.const 0) (@address $assets.coin 16))
      (then (call $copy (@address $env.attached_value) (@address $assets.coin) (i32.const 16)))
      (else (call $assets.refuse_rest))))

  ;; Asks a CW20 for what is still due. Coins come with the call or not at all.
  (func $assets.pull (param $token i32) (param $held i32) (param $due i32)
    (if (i32.eqz (call $limbs.used (local.get $due) (i32.const 16))) (then (return)))
    (if (i32.eqz (call $assets.is_cw20 (local.get $token))) (then (@fail "InsufficientFunds")))
    (call $assets.find_surplus (local.get $token) (local.get $held))
    (call $copy (i32.add (local.get $due) (i32.const 16)) (@address $assets.number) (i32.const 24))
    (call $env.read_caller)
    (call $assets.queue_pull (local.get $token) (local.get $due)))

  ;; Lowers `amount` to the growth of the surplus. Whatever a token's call back into the contract pays in or
  ;; takes out changes the balance and `held()` alike, and so is not counted twice.
  (func $assets.measure (param $token i32) (param $held i32) (param $due i32) (param $amount i32)
    (if (i32.eqz (call $limbs.used (local.get $due) (i32.const 16))) (then (return)))
    (call $assets.find_surplus (local.get $token) (local.get $held))
    (drop
      (call $limbs.sub (@address $assets.number) (@address $assets.number)
        (i32.add (local.get $due) (i32.const 16)) (i32.const 24)))
    (if (i32.or (i64.lt_s (i64.load (@address $assets.number 16)) (i64.const 0))
          (i32.eqz (call $limbs.used (@address $assets.number) (i32.const 24))))
      (then (@fail "InsufficientFunds")))
    (if (i64.eqz (i64.load (@address $assets.number 16)))
      (then (call $wide.min (local.get $amount) (local.get $due) (@address $assets.number) (i32.const 16)))))

  ;; The chain writes a reply. What a token adds to it lies within strings, where no search finds a name.
  ;; Returns whether a call waits for it, which is then in `saved`.
  (func $assets.read_reply (param $saved i32) (result i32)
    (local $start i32) (local $is_payment i32)
    (local.set $start (global.get $json.cursor))
    (local.set $is_payment (call $cosmwasm.seek (@text "\"id\":0") (i32.const 6)))
    (global.set $json.cursor (local.get $start))
    (if (call $cosmwasm.seek (@text "\"error\":") (i32.const 8))
      (then (if (local.get $is_payment) (then (@fail "PaymentFailed")) (else (@fail "InsufficientFunds")))))
    (call $assets.count_under_way (i32.const -1))
    (if (local.get $is_payment) (then (return (i32.const 0))))
    (global.set $json.cursor (local.get $start))
    (call $json.require (call $cosmwasm.seek (@text "\"payload\":") (i32.const 10)))
    (call $json.binary (@address $assets.binary))
    (call $copy (local.get $saved) (i32.load (@address $assets.binary)) (i32.load (@address $assets.binary 4)))
    (i32.const 1))

  ;; Makes the sender that a token names the caller. This contract never sends itself anything.
  (global $assets.was_sent (mut i32) (i32.const 0))
  (func $assets.act_for (param $sender i32)
    (call $env.read_self_address)
    (call $json.require (i32.load (local.get $sender)))
    (call $json.require
      (i32.eqz (call $text.equal (local.get $sender) (@address $env.self_address) (@constant $ADDRESS_BYTES))))
    (call $text.copy (@address $env.caller) (local.get $sender) (@constant $ADDRESS_BYTES))
    (global.set $assets.was_sent (i32.const 1))))
