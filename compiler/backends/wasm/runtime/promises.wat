;; NEAR's promises. Linking this file also lets the JSON reader fail as a malformed answer should.
(module
  (import "env" "promise_batch_then" (func $promise_batch_then (param i64 i64 i64) (result i64)))
  (import "env" "promise_batch_action_function_call_weight"
    (func $promise_batch_action_function_call_weight (param i64 i64 i64 i64 i64 i64 i64 i64)))
  (import "env" "promise_return" (func $promise_return (param i64)))
  (import "env" "promise_results_count" (func $promise_results_count (result i64)))
  (import "env" "promise_result" (func $promise_result (param i64 i64) (result i64)))
  (import "env" "promise_set_refund_to" (func $promise_set_refund_to (param i64 i64 i64)))
  (import "env" "refund_to_account_id" (func $refund_to_account_id (param i64)))

  ;; In a callback that is whoever paid for it ahead, and otherwise the caller unless that named another.
  (@buffer $promise.payer 72)
  (func $deposit.payer (result i32)
    (call $refund_to_account_id (i64.const 0))
    (call $near.take_account (@address $promise.payer))
    (@address $promise.payer))

  ;; Returns the deposit that pays for the most that a callback can store. The callback refunds the rest,
  ;; and the chain all of it if the callback fails.
  (func $promise.prepay (param $promise i64) (param $bytes i64) (result i32)
    (call $promise_set_refund_to (local.get $promise)
      (@at_most (i32.const 64) (i64.load32_u (call $deposit.payer)))
      (i64.extend_i32_u (@address $promise.payer 4)))
    (call $deposit.take (local.get $bytes) (i32.const 0))
    (select (@address $deposit.nothing) (@address $deposit.cost) (global.get $deposit.is_short)))

  ;; Sends what has been written to `$text`. Every call gets `gas`, and an equal share of what is left over.
  (func $promise.add_call (param $promise i64) (param $method i32) (param $length i32) (param $longest i32)
    (param $gas i64) (param $deposit i32)
    (call $promise_batch_action_function_call_weight (local.get $promise)
      (i64.extend_i32_u (local.get $length)) (i64.extend_i32_u (local.get $method))
      (@at_most (local.get $longest) (i64.extend_i32_u (i32.sub (global.get $out) (@address $text))))
      (i64.extend_i32_u (@address $text))
      (i64.extend_i32_u (local.get $deposit)) (local.get $gas) (i64.const 1)))

  (func $promise.then (param $promise i64) (result i64)
    (call $env.read_self_address)
    (call $promise_batch_then (local.get $promise)
      (@at_most (i32.const 64) (i64.load32_u (@address $env.self_address)))
      (i64.extend_i32_u (@address $env.self_address 4))))

  ;; Another contract could chain a call of ours onto its own promise, so results alone prove nothing.
  (func $promise.is_callback (result i32)
    (call $env.read_caller)
    (call $env.read_self_address)
    (i32.and (i64.eq (call $promise_results_count) (i64.const 1))
      (call $text.equal (@address $env.caller) (@address $env.self_address) (i32.const 64))))

  ;; Leaves the answer in the register.
  (func $promise.succeeded (result i32)
    (if (i32.eqz (call $promise.is_callback)) (then (return (i32.const 0))))
    (i64.eq (call $promise_result (i64.const 0) (i64.const 0)) (i64.const 1)))

  (global $promise.is_answer (mut i32) (i32.const 0))
  (func $json.require (param $holds i32)
    (if (i32.eqz (local.get $holds))
      (then
        (if (global.get $promise.is_answer) (then (@fail "PeerFailed")))
        (@unusual)
        (@fail "BadInput"))))

  ;; Points the JSON reader at the answer, and returns where that ends.
  (func $promise.open_answer (param $buffer i32) (param $room i32) (result i32)
    (local $end i32)
    (global.set $promise.is_answer (i32.const 1))
    (call $json.require (call $promise.succeeded))
    (call $json.require (i32.le_u (call $near.register_size) (local.get $room)))
    (global.set $json.cursor (local.get $buffer))
    (call $read_register (@bytes (local.get $room)) (i64.const 0) (i64.extend_i32_u (local.get $buffer)))
    (i32.store8 (local.tee $end (i32.add (local.get $buffer) (call $near.register_size))) (i32.const 0))
    (local.get $end)))
