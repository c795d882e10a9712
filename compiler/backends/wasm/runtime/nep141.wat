;; What the prelude cannot say of NEP-141: texts of any length, and an answer that may be anything.
(module
  ;; The memo and the message stay in the input as they were written, with their quotes.
  (global $nep141.memo (mut i32) (i32.const 0))
  (global $nep141.memo_size (mut i32) (i32.const 0))
  (global $nep141.message (mut i32) (i32.const 0))
  (global $nep141.message_size (mut i32) (i32.const 0))

  ;; `wanted` has a bit for each member that is due: 1 `receiver_id`, 2 `amount` and 8 `msg`. `memo` is 4.
  ;; Any other member is passed over, as the standard's own code does.
  (func $nep141.arguments (param $wanted i32) (param $receiver i32) (param $amount i32)
    (local $seen i32) (local $member i32)
    (call $json.expect (i32.const 123))
    (loop $members
      (local.set $member (i32.and (call $nep141.member) (i32.or (local.get $wanted) (i32.const 4))))
      (call $json.require (i32.eqz (i32.and (local.get $seen) (local.get $member))))
      (local.set $seen (i32.or (local.get $seen) (local.get $member)))
      (call $json.expect (i32.const 58))
      (if (i32.eqz (local.get $member)) (then (call $nep141.skip_value)))
      (if (i32.eq (local.get $member) (i32.const 1)) (then (call $json.address (local.get $receiver))))
      (if (i32.eq (local.get $member) (i32.const 2)) (then (call $json.wide (local.get $amount) (i32.const 16))))
      (if (i32.eq (local.get $member) (i32.const 4)) (then (call $nep141.read_memo)))
      (if (i32.eq (local.get $member) (i32.const 8))
        (then
          (global.set $nep141.message (call $nep141.string))
          (global.set $nep141.message_size (i32.sub (global.get $json.cursor) (global.get $nep141.message)))))
      (br_if $members (call $json.consumes (i32.const 44))))
    (call $json.expect (i32.const 125))
    (call $near.close_input)
    (call $json.require (i32.eq (i32.and (local.get $seen) (local.get $wanted)) (local.get $wanted))))

  (func $nep141.member (result i32)
    (if (call $json.match (@text "receiver_id\ff")) (then (return (i32.const 1))))
    (if (call $json.match (@text "amount\ff")) (then (return (i32.const 2))))
    (if (call $json.match (@text "memo\ff")) (then (return (i32.const 4))))
    (if (call $json.match (@text "msg\ff")) (then (return (i32.const 8))))
    (drop (call $nep141.string))
    (i32.const 0))

  ;; Checks and consumes a string, and returns where it starts.
  (func $nep141.string (result i32)
    (local $start i32)
    (call $json.expect (i32.const 34))
    (local.set $start (i32.sub (global.get $json.cursor) (i32.const 1)))
    (loop $points (br_if $points (i32.ge_s (call $json.code_point) (i32.const 0))))
    (local.get $start))

  (func $nep141.read_memo
    (if (call $json.null) (then (return)))
    (global.set $nep141.memo (call $nep141.string))
    (global.set $nep141.memo_size (i32.sub (global.get $json.cursor) (global.get $nep141.memo)))
    (call $json.require (i32.le_u (global.get $nep141.memo_size) (@constant $MOST_MEMO_BYTES))))

  ;; Up to the comma or brace that ends it. Setting bit 5 turns a bracket into a brace.
  (func $nep141.skip_value
    (local $depth i32) (local $token i32)
    (loop $tokens
      (call $json.require (local.tee $token (call $json.token)))
      (global.set $json.cursor (i32.sub (global.get $json.cursor) (i32.const 1)))
      (if (i32.and (i32.eqz (local.get $depth))
            (i32.or (i32.eq (local.get $token) (i32.const 44)) (i32.eq (local.get $token) (i32.const 125))))
        (then (return)))
      (if (i32.eq (local.get $token) (i32.const 34))
        (then (drop (call $nep141.string)))
        (else (drop (call $json.next))))
      (local.set $token (i32.or (local.get $token) (i32.const 32)))
      (local.set $depth
        (i32.add (local.get $depth)
          (i32.sub (i32.eq (local.get $token) (i32.const 123)) (i32.eq (local.get $token) (i32.const 125)))))
      (br $tokens)))

  (func $nep141.write_memo
    (if (global.get $nep141.memo_size)
      (then
        (@unusual)
        (call $out.bytes (@text ",\"memo\":") (i32.const 8))
        (call $out.bytes (global.get $nep141.memo) (global.get $nep141.memo_size)))))

  ;; Everything goes back unless the receiver has answered with a number in quotes. Nothing here may fail.
  (@buffer $nep141.answer 256)
  (func $nep141.read_unused (param $to i32) (param $amount i32)
    (global.set $nep141.memo (@text "\"refund\""))
    (global.set $nep141.memo_size (i32.const 8))
    (if (i32.eqz (call $nep141.parse_answer (local.get $to)))
      (then (call $copy (local.get $to) (local.get $amount) (i32.const 16)))))

  ;; White space may surround it: to misread an answer is to take back what the receiver has credited.
  (func $nep141.parse_answer (param $to i32) (result i32)
    (local $digit i32)
    (if (i32.eqz (call $promise.succeeded)) (then (return (i32.const 0))))
    (if (i32.ge_u (call $near.register_size) (i32.const 256)) (then (return (i32.const 0))))
    (call $near.take (@address $nep141.answer))
    (global.set $json.cursor (@address $nep141.answer))
    (if (i32.ne (call $json.token) (i32.const 34)) (then (return (i32.const 0))))
    (loop $digits
      (if (i32.ge_u (local.tee $digit (i32.sub (call $json.next) (i32.const 48))) (i32.const 10))
        (then (return (i32.const 0))))
      (if (call $limbs.scale (local.get $to) (i32.const 16) (i64.const 10) (i64.extend_i32_u (local.get $digit)))
        (then (return (i32.const 0))))
      (br_if $digits (i32.ne (i32.load8_u (global.get $json.cursor)) (i32.const 34))))
    (drop (call $json.next))
    (drop (call $json.token))
    (i32.gt_u (global.get $json.cursor) (i32.add (@address $nep141.answer) (call $near.register_size)))))
