;; The bridge to NEAR's host. Host arguments are i64, lengths come before pointers, and register 0 is the
;; only one in use. `@bytes` says how many bytes a host call moves where its arguments do not.
(module
  (import "env" "input" (func $input (param i64)))
  (import "env" "register_len" (func $register_len (param i64) (result i64)))
  (import "env" "read_register" (func $read_register (param i64 i64)))
  (import "env" "value_return" (func $value_return (param i64 i64)))
  (import "env" "panic_utf8" (func $fail (param i64 i64)))
  (import "env" "log_utf8" (func $log_utf8 (param i64 i64)))
  (import "env" "storage_read" (func $storage_read (param i64 i64 i64) (result i64)))
  (import "env" "storage_has_key" (func $storage_has_key (param i64 i64) (result i64)))
  (import "env" "storage_write" (func $storage_write (param i64 i64 i64 i64 i64) (result i64)))
  (import "env" "storage_remove" (func $storage_remove (param i64 i64 i64) (result i64)))
  (import "env" "predecessor_account_id" (func $predecessor_account_id (param i64)))
  (import "env" "current_account_id" (func $current_account_id (param i64)))
  (import "env" "attached_deposit" (func $attached_deposit (param i64)))
  (import "env" "block_timestamp" (func $block_timestamp (result i64)))
  (import "env" "block_index" (func $env.block_height (result i64)))
  (import "env" "keccak256" (func $host.keccak256 (param i64 i64 i64)))
  (import "env" "sha256" (func $host.sha256 (param i64 i64 i64)))
  (import "env" "ecrecover" (func $ecrecover (param i64 i64 i64 i64 i64 i64 i64) (result i64)))
  (import "env" "promise_batch_create" (func $promise_batch_create (param i64 i64) (result i64)))
  (import "env" "promise_batch_action_transfer" (func $promise_batch_action_transfer (param i64 i64)))

  (@buffer $env.caller 72)
  (@buffer $env.self_address 72)
  (@buffer $env.attached_value 16)
  ;; The part of the deposit that is no payment, and that nothing has used yet.
  (@buffer $deposit.spare 16)

  (func $near.take (param $to i32)
    (call $read_register (i64.const 0) (i64.extend_i32_u (local.get $to))))

  (func $near.register_size (result i32)
    (i32.wrap_i64 (call $register_len (i64.const 0))))

  (func $near.take_account (param $text i32)
    (i32.store (local.get $text) (call $near.register_size))
    (call $near.take (i32.add (local.get $text) (i32.const 4))))

  ;; Each name is fetched once, since that costs as much as ten thousand instructions.
  (func $env.read_caller
    (if (i32.load (@address $env.caller)) (then (return)))
    (call $predecessor_account_id (i64.const 0))
    (call $near.take_account (@address $env.caller)))

  (func $env.read_self_address
    (if (i32.load (@address $env.self_address)) (then (return)))
    (call $current_account_id (i64.const 0))
    (call $near.take_account (@address $env.self_address)))

  (func $env.read_attached_value
    (call $attached_deposit (i64.extend_i32_u (@address $env.attached_value))))

  (func $env.block_time (result i64)
    (i64.div_u (call $block_timestamp) (i64.const 1000000000)))

  (func $near.read_deposit
    (call $attached_deposit (i64.extend_i32_u (@address $deposit.spare))))

  ;; One yoctoNEAR is no surplus: it only shows that a full-access key signed, and any method takes it.
  (func $near.has_surplus (result i32)
    (i64.ne (i64.const 0)
      (i64.or (i64.shr_u (i64.load (@address $deposit.spare)) (i64.const 1))
        (i64.load (@address $deposit.spare 8)))))

  (func $near.refuse_deposit
    (call $near.read_deposit)
    (if (call $near.has_surplus) (then (@fail "NotPayable"))))

  (func $deposit.require_any
    (if (i64.eqz
          (i64.or (i64.or (i64.load (@address $deposit.spare)) (i64.load (@address $deposit.spare 8)))
            (i64.or (i64.load (@address $env.attached_value)) (i64.load (@address $env.attached_value 8)))))
      (then
        (@extra)
        (call $fail (@constant $UNCONFIRMED_SIZE) (i64.extend_i32_u (@constant $UNCONFIRMED))))))

  (func $near.require_uninitialized (param $root_key i32)
    (if (i32.wrap_i64 (call $storage_has_key (i64.const 1) (i64.extend_i32_u (local.get $root_key))))
      (then (@fail "AlreadyInitialized"))))

  ;; The caller's name must be the contract's, or what follows the first dot of it.
  (func $near.require_deployer
    (local $extra i32) (local $label i32)
    (call $env.read_caller)
    (call $env.read_self_address)
    (if (local.tee $extra (i32.sub (i32.load (@address $env.self_address)) (i32.load (@address $env.caller))))
      (then
        (loop $chars (@times (i32.const 65))
          (local.set $label (i32.add (local.get $label) (i32.const 1)))
          (br_if $chars
            (i32.and (i32.le_u (local.get $label) (i32.load (@address $env.self_address)))
              (i32.ne (i32.load8_u (i32.add (@address $env.self_address 3) (local.get $label)))
                (i32.const 46)))))))
    (if (i32.eq (local.get $label) (local.get $extra))
      (then
        (if (call $equal (i32.add (@address $env.self_address 4) (local.get $extra)) (@address $env.caller 4)
              (@at_most (i32.const 64) (i32.load (@address $env.caller))))
          (then (return)))))
    (@fail "NotDeployer"))

  ;; The input is parsed where the heap will be, before anything is allocated. A fresh memory has the zero
  ;; byte after it that the reader needs.
  (func $near.open_input
    (call $input (i64.const 0))
    (global.set $json.cursor (@constant $HEAP_BASE))
    (call $near.take (@constant $HEAP_BASE)))

  (func $near.close_input
    (call $json.finish (i32.add (@constant $HEAP_BASE) (call $near.register_size))))

  (func $near.no_arguments
    (if (call $near.register_size)
      (then
        (call $json.expect (i32.const 123))
        (call $json.expect (i32.const 125))
        (call $near.close_input))))

  ;; 2 to 64 characters of a-z and 0-9, with single separators (- _ .) between them; or none at all.
  (func $json.address (param $text i32)
    (local $char i32) (local $length i32) (local $after_word i32)
    (call $json.expect (i32.const 34))
    (loop $chars (@times (i32.const 65))
      (if (i32.ge_s (local.tee $char (call $json.plain_char)) (i32.const 0))
        (then
          (call $json.require (i32.lt_u (local.get $length) (i32.const 64)))
          (i32.store8 offset=4 (i32.add (local.get $text) (local.get $length)) (local.get $char))
          (local.set $length (i32.add (local.get $length) (i32.const 1)))
          (if (i32.or (i32.lt_u (i32.sub (local.get $char) (i32.const 97)) (i32.const 26))
                (i32.lt_u (i32.sub (local.get $char) (i32.const 48)) (i32.const 10)))
            (then
              (local.set $after_word (i32.const 1))
              (br $chars)))
          (call $json.require
            (i32.and (local.get $after_word)
              (i32.or (i32.lt_u (i32.sub (local.get $char) (i32.const 45)) (i32.const 2))
                (i32.eq (local.get $char) (i32.const 95)))))
          (local.set $after_word (i32.const 0))
          (br $chars))))
    (if (local.get $length)
      (then
        (call $json.require (i32.and (local.get $after_word) (i32.gt_u (local.get $length) (i32.const 1))))))
    (i32.store (local.get $text) (local.get $length)))

  ;; An account name needs no escapes.
  (func $out.address (param $text i32)
    (call $out.byte (i32.const 34))
    (call $out.bytes (i32.add (local.get $text) (i32.const 4))
      (@at_most (i32.const 64) (i32.load (local.get $text))))
    (call $out.byte (i32.const 34)))

  ;; A node keeps the logs of a receipt that failed. So events wait in `$events`, each after its length,
  ;; until nothing but a lack of gas can fail the call.
  (global $events.end (mut i32) (@address $events))

  (func $events.begin
    (global.set $out (i32.add (global.get $events.end) (i32.const 4))))

  (func $events.keep (param $longest i32)
    (i32.store (global.get $events.end)
      (i32.sub (i32.sub (global.get $out) (global.get $events.end)) (i32.const 4)))
    (global.set $events.end (global.get $out))
    (@later (call $events.log (i32.const 0) (local.get $longest)) (i32.const 9)))

  ;; Returns where the next one starts.
  (func $events.log (param $at i32) (param $length i32) (result i32)
    (call $log_utf8 (i64.extend_i32_u (local.get $length))
      (i64.extend_i32_u (local.tee $at (i32.add (local.get $at) (i32.const 4)))))
    (i32.add (local.get $at) (local.get $length)))

  ;; The cost model has priced each turn where its event was kept.
  (func $events.publish
    (local $at i32)
    (local.set $at (@address $events))
    (loop $events (@times (i32.const 1))
      (if (i32.lt_u (local.get $at) (global.get $events.end))
        (then
          (@unusual)
          (local.set $at (call $events.log (local.get $at) (i32.load (local.get $at))))
          (br $events)))))

  ;; `size` is the most that the value can take. A shorter one leaves the rest of `value` as it was.
  (func $storage.read (param $key i32) (param $length i32) (param $value i32) (param $size i32) (result i32)
    (if (i64.eqz
          (call $storage_read (@bytes (local.get $size))
            (i64.extend_i32_u (local.get $length)) (i64.extend_i32_u (local.get $key)) (i64.const 0)))
      (then (return (i32.const 0))))
    (call $near.take (local.get $value))
    (i32.const 1))

  (func $storage.write (param $key i32) (param $length i32) (param $value i32) (param $size i32)
    (drop
      (call $storage_write (i64.extend_i32_u (local.get $length)) (i64.extend_i32_u (local.get $key))
        (i64.extend_i32_u (local.get $size)) (i64.extend_i32_u (local.get $value)) (i64.const 0))))

  (func $storage.remove (param $key i32) (param $length i32) (param $size i32)
    (drop
      (call $storage_remove (@bytes (local.get $size))
        (i64.extend_i32_u (local.get $length)) (i64.extend_i32_u (local.get $key)) (i64.const 0))))

  (func $keccak256 (param $to i32) (param $message i32) (param $size i32)
    (call $host.keccak256 (i64.extend_i32_u (local.get $size)) (i64.extend_i32_u (local.get $message))
      (i64.const 0))
    (call $near.take (local.get $to)))

  (func $sha256 (param $to i32) (param $message i32) (param $size i32)
    (call $host.sha256 (i64.extend_i32_u (local.get $size)) (i64.extend_i32_u (local.get $message))
      (i64.const 0))
    (call $near.take (local.get $to)))

  (func $address_id (param $to i32) (param $address i32)
    (if (i32.load (local.get $address))
      (then
        (call $sha256 (local.get $to) (i32.add (local.get $address) (i32.const 4))
          (@at_most (i32.const 64) (i32.load (local.get $address)))))
      (else (call $clear (local.get $to) (i32.const 32)))))

  ;; Replaces the digest in `hash` by its signer.
  (@buffer $signer.key 64)
  (func $recover_signer (param $hash i32) (param $compact i32) (param $parity i64)
    (if (i64.eqz
          (call $ecrecover (i64.const 32) (i64.extend_i32_u (local.get $hash))
            (i64.const 64) (i64.extend_i32_u (local.get $compact))
            (local.get $parity) (i64.const 1) (i64.const 0)))
      (then (@fail "BadSignature")))
    (call $near.take (@address $signer.key))
    (call $keccak256 (local.get $hash) (@address $signer.key) (i32.const 64))
    (call $clear (local.get $hash) (i32.const 12)))

  (func $promise.create (param $to i32) (result i64)
    (call $promise_batch_create (@at_most (i32.const 64) (i64.load32_u (local.get $to)))
      (i64.extend_i32_u (i32.add (local.get $to) (i32.const 4)))))

  (func $send (param $to i32) (param $amount i32)
    (call $promise_batch_action_transfer (call $promise.create (local.get $to))
      (i64.extend_i32_u (local.get $amount)))))
