;; Checked arithmetic on integers of up to 64 bits, which are held in an i64.
(module
  (func $narrow.add (param $a i64) (param $b i64) (result i64)
    (if (i64.lt_u (local.tee $b (i64.add (local.get $a) (local.get $b))) (local.get $a))
      (then (@fail "Overflow")))
    (local.get $b))

  (func $narrow.sub (param $a i64) (param $b i64) (result i64)
    (if (i64.lt_u (local.get $a) (local.get $b)) (then (@fail "Overflow")))
    (i64.sub (local.get $a) (local.get $b)))

  (func $narrow.mul (param $a i64) (param $b i64) (result i64)
    (if (i64.ne (local.get $a) (i64.const 0))
      (then
        (if (i64.gt_u (local.get $b) (i64.div_u (i64.const -1) (local.get $a)))
          (then (@fail "Overflow")))))
    (i64.mul (local.get $a) (local.get $b)))

  (func $narrow.divisor (param $value i64) (result i64)
    (if (i64.eqz (local.get $value)) (then (@fail "DivisionByZero")))
    (local.get $value))

  (func $narrow.fit (param $value i64) (param $bits i64) (result i64)
    (if (i64.ne (i64.shr_u (local.get $value) (local.get $bits)) (i64.const 0))
      (then (@fail "Overflow")))
    (local.get $value))

  ;; Wasm takes a shift count modulo 64, which Python does not.
  (func $narrow.shl (param $value i64) (param $count i64) (result i64)
    (if (i64.eqz (local.get $value)) (then (return (i64.const 0))))
    (if (i64.gt_u (local.get $count) (i64.clz (local.get $value))) (then (@fail "Overflow")))
    (i64.shl (local.get $value) (local.get $count)))

  (func $narrow.shr (param $value i64) (param $count i64) (result i64)
    (select (i64.shr_u (local.get $value) (local.get $count)) (i64.const 0)
      (i64.lt_u (local.get $count) (i64.const 64))))

  ;; The base is squared only while a higher bit of the exponent needs it, so an overflow there is real.
  (func $narrow.pow (param $base i64) (param $exponent i64) (result i64)
    (local $power i64)
    (local.set $power (i64.const 1))
    (loop $bits (@times (@squarings (@it 0) (@it 1) (i32.const 8)))
      (if (i32.wrap_i64 (i64.and (local.get $exponent) (i64.const 1)))
        (then (local.set $power (call $narrow.mul (local.get $power) (local.get $base)))))
      (if (i64.ne (local.tee $exponent (i64.shr_u (local.get $exponent) (i64.const 1))) (i64.const 0))
        (then
          (local.set $base (call $narrow.mul (local.get $base) (local.get $base)))
          (br $bits))))
    (local.get $power))

  (func $narrow.min (param $a i64) (param $b i64) (result i64)
    (select (local.get $a) (local.get $b) (i64.lt_u (local.get $a) (local.get $b))))

  (func $narrow.max (param $a i64) (param $b i64) (result i64)
    (select (local.get $a) (local.get $b) (i64.gt_u (local.get $a) (local.get $b))))

  (@buffer $narrow.operands 24)
  (func $narrow.mul_div (param $a i64) (param $b i64) (param $c i64) (param $round_up i32) (result i64)
    (i64.store (@address $narrow.operands) (local.get $a))
    (i64.store (@address $narrow.operands 8) (local.get $b))
    (i64.store (@address $narrow.operands 16) (local.get $c))
    (call $wide.mul_div (@address $narrow.operands) (@address $narrow.operands) (@address $narrow.operands 8)
      (@address $narrow.operands 16) (local.get $round_up) (i32.const 8) (@about (@it)))
    (i64.load (@address $narrow.operands)))

  (func $index (param $index i64) (param $length i32) (result i32)
    (if (i64.ge_u (local.get $index) (i64.extend_i32_u (local.get $length)))
      (then (@fail "OutOfBounds")))
    (i32.wrap_i64 (local.get $index))))
