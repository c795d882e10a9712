;; Checked arithmetic on u128 and u256, which are held in memory. `to` may be any of the operands.
;; The cost model's subject is the operands, in order.
(module
  (@buffer $wide.product 72)
  (@buffer $wide.quotient 64)
  (@buffer $wide.base 32)

  (func $wide.add (param $to i32) (param $a i32) (param $b i32) (param $size i32)
    (if (call $limbs.add (local.get $to) (local.get $a) (local.get $b) (local.get $size))
      (then (@fail "Overflow"))))

  (func $wide.sub (param $to i32) (param $a i32) (param $b i32) (param $size i32)
    (if (call $limbs.sub (local.get $to) (local.get $a) (local.get $b) (local.get $size))
      (then (@fail "Overflow"))))

  ;; Fails unless a number of `size` bytes fits in `room` bytes. Returns `number`.
  (func $wide.fit (param $number i32) (param $size i32) (param $room i32) (result i32)
    (if (i32.gt_u (call $limbs.used (local.get $number) (local.get $size)) (local.get $room))
      (then (@fail "Overflow")))
    (local.get $number))

  (func $wide.set (param $to i32) (param $value i64) (param $size i32)
    (call $clear (local.get $to) (local.get $size))
    (i64.store (local.get $to) (local.get $value)))

  (func $wide.wrapping_mul (param $to i32) (param $a i32) (param $b i32) (param $size i32)
    (call $limbs.multiply (@address $wide.product) (local.get $a) (local.get $size) (local.get $b)
      (local.get $size) (@about (@it 0)))
    (call $copy (local.get $to) (@address $wide.product) (local.get $size)))

  (func $wide.mul (param $to i32) (param $a i32) (param $b i32) (param $size i32)
    (call $wide.wrapping_mul (local.get $to) (local.get $a) (local.get $b) (local.get $size) (@about (@it)))
    (drop (call $wide.fit (@address $wide.product) (i32.add (local.get $size) (local.get $size))
        (local.get $size))))

  (func $wide.divide (param $a i32) (param $b i32) (param $size i32)
    (call $copy (@address $wide.product) (local.get $a) (local.get $size))
    (call $limbs.divide (@address $wide.quotient) (@address $wide.product) (local.get $size)
      (local.get $b) (local.get $size) (@about (@it))))

  (func $wide.div (param $to i32) (param $a i32) (param $b i32) (param $size i32)
    (call $wide.divide (local.get $a) (local.get $b) (local.get $size) (@about (@it)))
    (call $copy (local.get $to) (@address $wide.quotient) (local.get $size)))

  (func $wide.mod (param $to i32) (param $a i32) (param $b i32) (param $size i32)
    (call $wide.divide (local.get $a) (local.get $b) (local.get $size) (@about (@it)))
    (call $copy (local.get $to) (@address $wide.product) (local.get $size)))

  (func $wide.mul_div (param $to i32) (param $a i32) (param $b i32) (param $c i32) (param $round_up i32)
    (param $size i32)
    (call $limbs.multiply (@address $wide.product) (local.get $a) (local.get $size) (local.get $b)
      (local.get $size) (@about (@it 0)))
    (call $limbs.divide (@address $wide.quotient) (@address $wide.product)
      (i32.add (local.get $size) (local.get $size))
      (local.get $c) (local.get $size) (@about (@product (@it 0) (@it 1)) (@it 2)))
    (if (local.get $round_up)
      (then
        (if (call $limbs.used (@address $wide.product) (local.get $size))
          (then
            (drop
              (call $limbs.scale (@address $wide.quotient) (i32.add (local.get $size) (local.get $size))
                (i64.const 1) (i64.const 1)))))))
    (call $copy (local.get $to)
      (call $wide.fit (@address $wide.quotient) (i32.add (local.get $size) (local.get $size)) (local.get $size))
      (local.get $size)))

  (func $wide.min (param $to i32) (param $a i32) (param $b i32) (param $size i32)
    (call $copy (local.get $to)
      (select (local.get $a) (local.get $b)
        (i32.lt_s (call $limbs.compare (local.get $a) (local.get $b) (local.get $size)) (i32.const 0)))
      (local.get $size)))

  (func $wide.max (param $to i32) (param $a i32) (param $b i32) (param $size i32)
    (call $copy (local.get $to)
      (select (local.get $a) (local.get $b)
        (i32.gt_s (call $limbs.compare (local.get $a) (local.get $b) (local.get $size)) (i32.const 0)))
      (local.get $size)))

  ;; A shift count, cut down to the width in bits.
  (func $wide.count (param $count i64) (param $size i32) (result i32)
    (@at_most (i32.shl (local.get $size) (i32.const 3))
      (i32.wrap_i64
        (call $narrow.min (local.get $count) (i64.extend_i32_u (i32.shl (local.get $size) (i32.const 3)))))))

  (func $wide.shr (param $to i32) (param $a i32) (param $count i64) (param $size i32)
    (call $clear (@address $wide.product) (i32.const 72))
    (call $copy (@address $wide.product) (local.get $a) (local.get $size))
    (call $limbs.window (local.get $to) (@address $wide.product)
      (call $wide.count (local.get $count) (local.get $size)) (local.get $size)))

  (func $wide.shl (param $to i32) (param $a i32) (param $count i64) (param $size i32)
    (local $room i32)
    (local.set $room
      (i32.sub (i32.shl (local.get $size) (i32.const 3))
        (call $wide.count (local.get $count) (local.get $size))))
    (if (i32.gt_u (call $limbs.bit_length (local.get $a) (local.get $size)) (local.get $room))
      (then (@fail "Overflow")))
    (call $clear (@address $wide.product) (local.get $size))
    (call $copy (i32.add (@address $wide.product) (local.get $size)) (local.get $a) (local.get $size))
    (call $limbs.window (local.get $to) (@address $wide.product) (local.get $room) (local.get $size)))

  ;; Only 0 and 1 have powers above 255 that fit, and for them 256 does as well as any higher exponent.
  ;; The power so far is never above the base, unless that is 0.
  (func $wide.pow (param $to i32) (param $base i32) (param $exponent i64) (param $size i32)
    (local $bits i32)
    (local.set $bits (call $wide.count (local.get $exponent) (i32.const 32)))
    (call $copy (@address $wide.base) (local.get $base) (local.get $size))
    (call $wide.set (local.get $to) (i64.const 1) (local.get $size))
    (loop $square
      (@times (i32.const 9) (@squarings (@it 0) (@at_most (i32.const 256) (@it 1)) (local.get $size)))
      (if (i32.and (local.get $bits) (i32.const 1))
        (then
          (call $wide.mul (local.get $to) (local.get $to) (@address $wide.base) (local.get $size)
            (@about (@item) (@item)))))
      (if (local.tee $bits (i32.shr_u (local.get $bits) (i32.const 1)))
        (then
          (call $wide.mul (@address $wide.base) (@address $wide.base) (@address $wide.base) (local.get $size)
            (@about (@item) (@item)))
          (br $square))))))
