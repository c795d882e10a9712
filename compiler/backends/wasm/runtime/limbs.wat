;; Arithmetic on little-endian numbers of any size, in 32-bit limbs. Sizes are in bytes, multiples of 4.
(module
  ;; Returns the carry. `size` is not 0, and `to` may be either operand.
  (func $limbs.add (param $to i32) (param $a i32) (param $b i32) (param $size i32) (result i32)
    (local $at i32) (local $sum i64)
    (loop $limbs (@times (i32.shr_u (local.get $size) (i32.const 2)))
      (i64.store32 (i32.add (local.get $to) (local.get $at))
        (local.tee $sum
          (i64.add (i64.shr_u (local.get $sum) (i64.const 32))
            (i64.add (i64.load32_u (i32.add (local.get $a) (local.get $at)))
                     (i64.load32_u (i32.add (local.get $b) (local.get $at)))))))
      (br_if $limbs (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (local.get $size))))
    (i32.wrap_i64 (i64.shr_u (local.get $sum) (i64.const 32))))

  ;; Returns the borrow.
  (func $limbs.sub (param $to i32) (param $a i32) (param $b i32) (param $size i32) (result i32)
    (local $at i32) (local $difference i64)
    (loop $limbs (@times (i32.shr_u (local.get $size) (i32.const 2)))
      (i64.store32 (i32.add (local.get $to) (local.get $at))
        (local.tee $difference
          (i64.add (i64.shr_s (local.get $difference) (i64.const 32))
            (i64.sub (i64.load32_u (i32.add (local.get $a) (local.get $at)))
                     (i64.load32_u (i32.add (local.get $b) (local.get $at)))))))
      (br_if $limbs (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (local.get $size))))
    (i64.lt_s (local.get $difference) (i64.const 0)))

  ;; Negative, zero or positive, as `a` is below, equal to or above `b`.
  (func $limbs.compare (param $a i32) (param $b i32) (param $size i32) (result i32)
    (local $x i32) (local $y i32)
    (loop $limbs (@times (i32.add (i32.shr_u (local.get $size) (i32.const 2)) (i32.const 1)))
      (if (local.get $size)
        (then
          (local.set $size (i32.sub (local.get $size) (i32.const 4)))
          (br_if $limbs
            (i32.eq (local.tee $x (i32.load (i32.add (local.get $a) (local.get $size))))
                    (local.tee $y (i32.load (i32.add (local.get $b) (local.get $size)))))))))
    (i32.sub (i32.gt_u (local.get $x) (local.get $y)) (i32.lt_u (local.get $x) (local.get $y))))

  ;; The size without leading zero limbs: 0 for the number 0.
  (func $limbs.used (param $number i32) (param $size i32) (result i32)
    (loop $limbs (@times (i32.add (i32.shr_u (local.get $size) (i32.const 2)) (i32.const 1)))
      (if (local.get $size)
        (then
          (br_if $limbs
            (i32.eqz
              (i32.load
                (i32.add (local.get $number) (local.tee $size (i32.sub (local.get $size) (i32.const 4)))))))
          (return (i32.add (local.get $size) (i32.const 4))))))
    (i32.const 0))

  (func $limbs.bit_length (param $number i32) (param $size i32) (result i32)
    (if (i32.eqz (local.tee $size (call $limbs.used (local.get $number) (local.get $size))))
      (then (return (i32.const 0))))
    (i32.sub (i32.shl (local.get $size) (i32.const 3))
      (i32.clz (i32.load (i32.sub (i32.add (local.get $number) (local.get $size)) (i32.const 4))))))

  ;; number = number * factor + addend, both below 2**32. Returns what does not fit.
  (func $limbs.scale (param $number i32) (param $size i32) (param $factor i64) (param $carry i64) (result i32)
    (loop $limbs (@times (i32.shr_u (local.get $size) (i32.const 2)))
      (i64.store32 (local.get $number)
        (local.tee $carry
          (i64.add (i64.mul (i64.load32_u (local.get $number)) (local.get $factor)) (local.get $carry))))
      (local.set $carry (i64.shr_u (local.get $carry) (i64.const 32)))
      (local.set $number (i32.add (local.get $number) (i32.const 4)))
      (br_if $limbs (local.tee $size (i32.sub (local.get $size) (i32.const 4)))))
    (i32.wrap_i64 (local.get $carry)))

  ;; number //= divisor, which is below 2**32. Returns the remainder.
  (func $limbs.split (param $number i32) (param $size i32) (param $divisor i64) (result i64)
    (local $limb i32) (local $rest i64)
    (loop $limbs (@times (i32.shr_u (local.get $size) (i32.const 2)))
      (local.set $limb
        (i32.add (local.get $number) (local.tee $size (i32.sub (local.get $size) (i32.const 4)))))
      (local.set $rest (i64.or (i64.shl (local.get $rest) (i64.const 32)) (i64.load32_u (local.get $limb))))
      (i64.store32 (local.get $limb) (i64.div_u (local.get $rest) (local.get $divisor)))
      (local.set $rest (i64.rem_u (local.get $rest) (local.get $divisor)))
      (br_if $limbs (local.get $size)))
    (local.get $rest))

  ;; `to` takes a_size + b_size bytes and overlaps neither operand. `b_size` is not 0. The cost model's
  ;; subject is `a`.
  (func $limbs.multiply (param $to i32) (param $a i32) (param $a_size i32) (param $b i32) (param $b_size i32)
    (local $at i32) (local $factor i64) (local $sum i64)
    (call $clear (local.get $to) (i32.add (local.get $a_size) (local.get $b_size)))
    (loop $rows (@times (i32.shr_u (local.get $a_size) (i32.const 2)))
      (if (i64.ne (local.tee $factor (i64.load32_u (local.get $a))) (i64.const 0))
        (then
          (@turns (i32.shr_u (@at_most (@given $a_size) (@size (@it))) (i32.const 2)))
          (local.set $at (i32.const 0))
          (local.set $sum (i64.const 0))
          (loop $limbs (@times (i32.shr_u (local.get $b_size) (i32.const 2)))
            (i64.store32 (i32.add (local.get $to) (local.get $at))
              (local.tee $sum
                (i64.add
                  (i64.add (i64.shr_u (local.get $sum) (i64.const 32))
                    (i64.load32_u (i32.add (local.get $to) (local.get $at))))
                  (i64.mul (local.get $factor) (i64.load32_u (i32.add (local.get $b) (local.get $at)))))))
            (br_if $limbs
              (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (local.get $b_size))))
          (i64.store32 (i32.add (local.get $to) (local.get $at)) (i64.shr_u (local.get $sum) (i64.const 32)))))
      (local.set $to (i32.add (local.get $to) (i32.const 4)))
      (local.set $a (i32.add (local.get $a) (i32.const 4)))
      (br_if $rows (local.tee $a_size (i32.sub (local.get $a_size) (i32.const 4))))))

  ;; window -= divisor * digit, where the window is one limb longer than the divisor, and may wrap.
  (func $limbs.take (param $window i32) (param $divisor i32) (param $size i32) (param $digit i64)
    (local $owed i64) (local $limb i64)
    (loop $limbs (@times (i32.shr_u (local.get $size) (i32.const 2)))
      (local.set $owed
        (i64.add (i64.mul (i64.load32_u (local.get $divisor)) (local.get $digit)) (local.get $owed)))
      (i64.store32 (local.get $window)
        (local.tee $limb
          (i64.sub (i64.load32_u (local.get $window)) (i64.and (local.get $owed) (i64.const 0xffffffff)))))
      (local.set $owed
        (i64.sub (i64.shr_u (local.get $owed) (i64.const 32)) (i64.shr_s (local.get $limb) (i64.const 32))))
      (local.set $window (i32.add (local.get $window) (i32.const 4)))
      (local.set $divisor (i32.add (local.get $divisor) (i32.const 4)))
      (br_if $limbs (local.tee $size (i32.sub (local.get $size) (i32.const 4)))))
    (i64.store32 (local.get $window) (i64.sub (i64.load32_u (local.get $window)) (local.get $owed))))

  ;; Long division. `rest` holds the dividend, with a spare limb after it, and is left holding the remainder.
  ;; `quotient` takes `size` bytes. Each digit is estimated from the leading 32 bits of the divisor, which is
  ;; never too low and at most 2 too high (Knuth's Theorem B, in 4.3.1). The cost model's subject is the
  ;; dividend and the divisor.
  (func $limbs.divide (param $quotient i32) (param $rest i32) (param $size i32) (param $divisor i32)
    (param $divisor_size i32)
    (local $used i32) (local $at i32) (local $window i32) (local $top i32)
    (local $shift i64) (local $leading i64) (local $digit i64)
    (@cases (@each_size (@at_most (local.get $divisor_size) (@size (@it 1)))))
    (if (i32.eqz (local.tee $used (call $limbs.used (local.get $divisor) (local.get $divisor_size))))
      (then (@fail "DivisionByZero")))
    (call $clear (local.get $quotient) (local.get $size))
    (i32.store (i32.add (local.get $rest) (local.get $size)) (i32.const 0))
    (local.set $leading (i64.load (i32.sub (i32.add (local.get $divisor) (local.get $used)) (i32.const 8))))
    (if (i32.eq (local.get $used) (i32.const 4))
      (then (local.set $leading (i64.and (local.get $leading) (i64.const -0x100000000)))))
    (local.set $shift (i64.clz (local.get $leading)))
    (local.set $leading (i64.shr_u (i64.shl (local.get $leading) (local.get $shift)) (i64.const 32)))
    (local.set $at (i32.sub (call $limbs.used (local.get $rest) (local.get $size)) (local.get $used)))
    (loop $digits
      (@times
        (i32.shr_u (@minus (i32.add (@at_most (local.get $size) (@size (@it 0))) (i32.const 8)) (@case))
          (i32.const 2)))
      (if (i32.ge_s (local.get $at) (i32.const 0))
        (then
          (local.set $top
            (i32.add (local.tee $window (i32.add (local.get $rest) (local.get $at))) (local.get $used)))
          (local.set $digit
            (i64.div_u
              (i64.or (i64.shl (i64.load (i32.sub (local.get $top) (i32.const 4))) (local.get $shift))
                (i64.shr_u (i64.load32_u (i32.sub (local.get $top) (i32.const 8)))
                  (i64.sub (i64.const 32) (local.get $shift))))
              (local.get $leading)))
          (call $limbs.take (local.get $window) (local.get $divisor) (@at_most (@case) (local.get $used))
            (local.tee $digit
              (select (local.get $digit) (i64.const 0xffffffff)
                (i64.eqz (i64.shr_u (local.get $digit) (i64.const 32))))))
          (loop $while_negative (@times (i32.const 3))
            (if (i32.load (local.get $top))
              (then
                (i32.store (local.get $top)
                  (i32.add (i32.load (local.get $top))
                    (call $limbs.add (local.get $window) (local.get $window) (local.get $divisor)
                      (@at_most (@case) (local.get $used)))))
                (local.set $digit (i64.sub (local.get $digit) (i64.const 1)))
                (br $while_negative))))
          (i64.store32 (i32.add (local.get $quotient) (local.get $at)) (local.get $digit))
          (local.set $at (i32.sub (local.get $at) (i32.const 4)))
          (br $digits)))))

  ;; Copies `size` bytes that start `bit` bits into `from`. Reads up to 4 bytes past them.
  (func $limbs.window (param $to i32) (param $from i32) (param $bit i32) (param $size i32)
    (local $at i32)
    (local.set $from (i32.add (local.get $from) (i32.shr_u (local.get $bit) (i32.const 3))))
    (loop $limbs (@times (i32.shr_u (local.get $size) (i32.const 2)))
      (i64.store32 (i32.add (local.get $to) (local.get $at))
        (i64.shr_u (i64.load (i32.add (local.get $from) (local.get $at)))
          (i64.extend_i32_u (i32.and (local.get $bit) (i32.const 7)))))
      (br_if $limbs (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (local.get $size))))))
