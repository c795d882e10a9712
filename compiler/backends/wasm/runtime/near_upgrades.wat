;; Replacing the code. The deployer's name is under the key ff 02 00 00.
(module
  (import "env" "promise_batch_action_deploy_contract"
    (func $promise_batch_action_deploy_contract (param i64 i64 i64)))

  (@buffer $upgrade.deployer 72)

  ;; It follows `$near.require_deployer`, which has read the caller.
  (func $upgrade.record_deployer
    (call $storage.write (@text "\ff\02\00\00") (i32.const 4) (@address $env.caller)
      (@at_most (i32.const 68) (i32.add (i32.load (@address $env.caller)) (i32.const 4)))))

  (func $upgrade.is_self (result i32)
    (call $env.read_caller)
    (call $env.read_self_address)
    (call $text.equal (@address $env.caller) (@address $env.self_address) (i32.const 64)))

  (func $upgrade.require_self
    (if (i32.eqz (call $upgrade.is_self)) (then (@fail "NotDeployer"))))

  ;; The input is a u32, that many bytes of the migration's arguments, and the code. One receipt has the
  ;; deposit, the code and the migration, so all of them happen or none, and then the deposit goes back.
  (func $upgrade_code
    (local $batch i64) (local $size i32) (local $split i32)
    (drop (call $storage.read (@text "\ff\02\00\00") (i32.const 4) (@address $upgrade.deployer) (i32.const 68)))
    (if (i32.eqz
          (i32.or (call $upgrade.is_self)
            (call $text.equal (@address $env.caller) (@address $upgrade.deployer) (i32.const 64))))
      (then (@fail "NotDeployer")))
    (call $near.read_deposit)
    (call $deposit.require_any)
    (call $near.open_input)
    (call $json.require (i32.gt_s (local.tee $size (i32.sub (call $near.register_size) (i32.const 4))) (i32.const 0)))
    (call $json.require (i32.lt_u (local.tee $split (i32.load (@constant $HEAP_BASE))) (local.get $size)))
    (local.set $batch (call $promise.create (@address $env.self_address)))
    (call $promise_set_refund_to (local.get $batch) (i64.load32_u (@address $env.caller))
      (i64.extend_i32_u (@address $env.caller 4)))
    (call $promise_batch_action_transfer (local.get $batch) (i64.extend_i32_u (@address $deposit.spare)))
    (global.set $out (i32.add (i32.add (@constant $HEAP_BASE) (i32.const 4)) (local.get $split)))
    (call $promise_batch_action_deploy_contract (local.get $batch)
      (i64.extend_i32_u (i32.sub (local.get $size) (local.get $split))) (i64.extend_i32_u (global.get $out)))
    (call $upgrade.add_migration (local.get $batch) (i32.add (@constant $HEAP_BASE) (i32.const 4)))
    (call $promise_return (local.get $batch))))
