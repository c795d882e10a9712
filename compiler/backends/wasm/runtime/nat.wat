;; A Nat is a u32 size and that many bytes of limbs, the last of which is not zero. Operands are first
;; copied aside, so `to` may be either of them. The cost model's subject is the operands, in order, or the
;; Nat of a routine that takes only one.
(module
  (@buffer $nat.a 2072)
  (@buffer $nat.b 1032)
  (@buffer $nat.result 2072)
  (@buffer $nat.base 1028)

  (func $nat.size (param $nat i32) (result i32)
    (@at_most (@size (@it)) (i32.load (local.get $nat))))

  (func $nat.copy (param $to i32) (param $from i32)
    (call $copy (local.get $to) (local.get $from)
      (i32.add (call $nat.size (local.get $from) (@about (@it))) (i32.const 4))))

  (func $nat.set (param $to i32) (param $limbs i32) (param $size i32)
    (local $used i32)
    (if (i32.gt_u (local.tee $used (call $limbs.used (local.get $limbs) (local.get $size)))
        (@constant $NAT_BYTES))
      (then (@fail "OutOfMemory")))
    (i32.store (local.get $to) (local.get $used))
    (call $copy (i32.add (local.get $to) (i32.const 4)) (local.get $limbs)
      (@at_most (local.get $size) (local.get $used))))

  (func $nat.from_narrow (param $to i32) (param $value i64)
    (i64.store (@address $nat.result) (local.get $value))
    (call $nat.set (local.get $to) (@address $nat.result) (i32.const 8)))

  ;; Fills `size` bytes with the Nat's value. Returns `to`.
  (func $nat.to_wide (param $to i32) (param $nat i32) (param $size i32) (result i32)
    (if (i32.gt_u (call $nat.size (local.get $nat) (@about (@it))) (local.get $size))
      (then (@fail "Overflow")))
    (call $clear (local.get $to) (local.get $size))
    (call $copy (local.get $to) (i32.add (local.get $nat) (i32.const 4))
      (@at_most (local.get $size) (call $nat.size (local.get $nat) (@about (@it)))))
    (local.get $to))

  (func $nat.to_narrow (param $nat i32) (result i64)
    (i64.load (call $nat.to_wide (@address $nat.result) (local.get $nat) (i32.const 8) (@about (@it)))))

  ;; Copies both operands aside at one size, which has a spare limb, and returns that size.
  (func $nat.align (param $a i32) (param $b i32) (result i32)
    (local $size i32)
    (local.set $size
      (i32.add
        (select (call $nat.size (local.get $a) (@about (@it 0)))
          (call $nat.size (local.get $b) (@about (@it 1)))
          (i32.gt_u (call $nat.size (local.get $a) (@about (@it 0)))
            (call $nat.size (local.get $b) (@about (@it 1)))))
        (i32.const 4)))
    (drop (call $nat.to_wide (@address $nat.a) (local.get $a) (local.get $size) (@about (@it 0))))
    (drop (call $nat.to_wide (@address $nat.b) (local.get $b) (local.get $size) (@about (@it 1))))
    (local.get $size))

  (func $nat.compare (param $a i32) (param $b i32) (result i32)
    (call $limbs.compare (@address $nat.a) (@address $nat.b)
      (call $nat.align (local.get $a) (local.get $b) (@about (@it)))))

  (func $nat.add (param $to i32) (param $a i32) (param $b i32)
    (local $size i32)
    (local.set $size (call $nat.align (local.get $a) (local.get $b) (@about (@it))))
    (drop (call $limbs.add (@address $nat.a) (@address $nat.a) (@address $nat.b) (local.get $size)))
    (call $nat.set (local.get $to) (@address $nat.a) (local.get $size)))

  (func $nat.sub (param $to i32) (param $a i32) (param $b i32)
    (local $size i32)
    (local.set $size (call $nat.align (local.get $a) (local.get $b) (@about (@it))))
    (call $wide.sub (@address $nat.a) (@address $nat.a) (@address $nat.b) (local.get $size))
    (call $nat.set (local.get $to) (@address $nat.a) (local.get $size)))

  (func $nat.mul (param $to i32) (param $a i32) (param $b i32)
    (local $a_size i32) (local $b_size i32)
    (drop (call $nat.align (local.get $a) (local.get $b) (@about (@it))))
    (call $limbs.multiply (@address $nat.result)
      (@address $nat.a)
      (local.tee $a_size (i32.add (call $nat.size (local.get $a) (@about (@it 0))) (i32.const 4)))
      (@address $nat.b)
      (local.tee $b_size (i32.add (call $nat.size (local.get $b) (@about (@it 1))) (i32.const 4)))
      (@about (@it 0)))
    (call $nat.set (local.get $to) (@address $nat.result) (i32.add (local.get $a_size) (local.get $b_size))))

  (func $nat.divide (param $a i32) (param $b i32) (result i32)
    (local $size i32)
    (local.set $size (call $nat.align (local.get $a) (local.get $b) (@about (@it))))
    (call $limbs.divide (@address $nat.result) (@address $nat.a) (local.get $size) (@address $nat.b)
      (local.get $size) (@about (@it)))
    (local.get $size))

  (func $nat.div (param $to i32) (param $a i32) (param $b i32)
    (call $nat.set (local.get $to) (@address $nat.result)
      (call $nat.divide (local.get $a) (local.get $b) (@about (@it)))))

  (func $nat.mod (param $to i32) (param $a i32) (param $b i32)
    (call $nat.set (local.get $to) (@address $nat.a)
      (call $nat.divide (local.get $a) (local.get $b) (@about (@it)))))

  ;; Keeps the bits that both operands have if `both` is -1, and those that only one has if `one` is -1.
  (func $nat.bitwise (param $to i32) (param $a i32) (param $b i32) (param $both i32) (param $one i32)
    (local $size i32) (local $at i32)
    (local.set $size (call $nat.align (local.get $a) (local.get $b) (@about (@it))))
    (loop $limbs (@times (i32.shr_u (local.get $size) (i32.const 2)))
      (local.set $a (i32.load (i32.add (@address $nat.a) (local.get $at))))
      (local.set $b (i32.load (i32.add (@address $nat.b) (local.get $at))))
      (i32.store (i32.add (@address $nat.a) (local.get $at))
        (i32.or (i32.and (i32.and (local.get $a) (local.get $b)) (local.get $both))
          (i32.and (i32.xor (local.get $a) (local.get $b)) (local.get $one))))
      (br_if $limbs (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (local.get $size))))
    (call $nat.set (local.get $to) (@address $nat.a) (local.get $size)))

  (func $nat.and (param $to i32) (param $a i32) (param $b i32)
    (call $nat.bitwise (local.get $to) (local.get $a) (local.get $b) (i32.const -1) (i32.const 0)
      (@about (@it))))

  (func $nat.or (param $to i32) (param $a i32) (param $b i32)
    (call $nat.bitwise (local.get $to) (local.get $a) (local.get $b) (i32.const -1) (i32.const -1)
      (@about (@it))))

  (func $nat.xor (param $to i32) (param $a i32) (param $b i32)
    (call $nat.bitwise (local.get $to) (local.get $a) (local.get $b) (i32.const 0) (i32.const -1)
      (@about (@it))))

  (func $nat.min (param $to i32) (param $a i32) (param $b i32)
    (call $nat.copy (local.get $to)
      (select (local.get $a) (local.get $b)
        (i32.lt_s (call $nat.compare (local.get $a) (local.get $b) (@about (@it))) (i32.const 0)))
      (@about (select (@it 0) (@it 1) (@it)))))

  (func $nat.max (param $to i32) (param $a i32) (param $b i32)
    (call $nat.copy (local.get $to)
      (select (local.get $a) (local.get $b)
        (i32.gt_s (call $nat.compare (local.get $a) (local.get $b) (@about (@it))) (i32.const 0)))
      (@about (select (@it 0) (@it 1) (@it)))))

  ;; A count that is cut down to the widest Nat still empties one, or makes it too wide.
  (func $nat.shr (param $to i32) (param $a i32) (param $count i64)
    (local $size i32)
    (local.set $size (i32.add (call $nat.size (local.get $a) (@about (@it 0))) (i32.const 4)))
    (call $limbs.window (@address $nat.result)
      (call $nat.to_wide (@address $nat.a) (local.get $a)
        (i32.add (i32.shl (local.get $size) (i32.const 1)) (i32.const 4)) (@about (@it 0)))
      (call $wide.count (local.get $count) (local.get $size)) (local.get $size))
    (call $nat.set (local.get $to) (@address $nat.result) (local.get $size)))

  (func $nat.shl (param $to i32) (param $a i32) (param $count i64)
    (local $bits i32) (local $zeros i32) (local $size i32)
    (local.set $bits (@at_most (@it 1) (call $wide.count (local.get $count) (@constant $NAT_BYTES))))
    (local.set $zeros
      (i32.shl (i32.add (i32.shr_u (local.get $bits) (i32.const 5)) (i32.const 1)) (i32.const 2)))
    (local.set $size (i32.add (call $nat.size (local.get $a) (@about (@it 0))) (local.get $zeros)))
    (call $clear (@address $nat.a) (i32.add (local.get $size) (i32.const 8)))
    (call $copy (i32.add (@address $nat.a) (local.get $zeros)) (i32.add (local.get $a) (i32.const 4))
      (call $nat.size (local.get $a) (@about (@it 0))))
    (call $limbs.window (@address $nat.result) (@address $nat.a)
      (i32.sub (i32.shl (local.get $zeros) (i32.const 3)) (local.get $bits)) (local.get $size))
    (call $nat.set (local.get $to) (@address $nat.result) (local.get $size)))

  (func $nat.pow (param $to i32) (param $base i32) (param $exponent i64)
    (@cases (@powers (@it 0) (@it 1) (@constant $NAT_BYTES)))
    (call $nat.copy (@address $nat.base) (local.get $base) (@about (@it 0)))
    (call $nat.from_narrow (local.get $to) (i64.const 1))
    (loop $bits (@times (i32.const 64) (@case 0))
      (if (i32.wrap_i64 (i64.and (local.get $exponent) (i64.const 1)))
        (then (call $nat.mul (local.get $to) (local.get $to) (@address $nat.base) (@about (@item)))))
      (if (i64.ne (local.tee $exponent (i64.shr_u (local.get $exponent) (i64.const 1))) (i64.const 0))
        (then
          (call $nat.mul (@address $nat.base) (@address $nat.base) (@address $nat.base)
            (@about (@item 1) (@item 1)))
          (br $bits))))
    (@only_if (@case 1))))
