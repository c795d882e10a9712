;; Copying, clearing and comparing bytes. Neither chain can be relied on to have bulk memory.
(module
  ;; Copies forwards, so `to` may overlap `from` if it lies below it.
  (func $copy (param $to i32) (param $from i32) (param $size i32)
    (local $at i32)
    (loop $words (@times (i32.add (i32.shr_u (local.get $size) (i32.const 3)) (i32.const 1)))
      (if (i32.ge_u (i32.sub (local.get $size) (local.get $at)) (i32.const 8))
        (then
          (i64.store (i32.add (local.get $to) (local.get $at))
            (i64.load (i32.add (local.get $from) (local.get $at))))
          (local.set $at (i32.add (local.get $at) (i32.const 8)))
          (br $words))))
    (loop $bytes (@times (i32.add (i32.and (@given $size) (i32.const 7)) (i32.const 1)))
      (if (i32.lt_u (local.get $at) (local.get $size))
        (then
          (i32.store8 (i32.add (local.get $to) (local.get $at))
            (i32.load8_u (i32.add (local.get $from) (local.get $at))))
          (local.set $at (i32.add (local.get $at) (i32.const 1)))
          (br $bytes)))))

  (func $clear (param $to i32) (param $size i32)
    (loop $words (@times (i32.add (i32.shr_u (local.get $size) (i32.const 3)) (i32.const 1)))
      (if (i32.ge_u (local.get $size) (i32.const 8))
        (then
          (i64.store (i32.add (local.get $to) (local.tee $size (i32.sub (local.get $size) (i32.const 8))))
            (i64.const 0))
          (br $words))))
    (loop $bytes (@times (i32.add (i32.and (@given $size) (i32.const 7)) (i32.const 1)))
      (if (local.get $size)
        (then
          (i32.store8 (i32.add (local.get $to) (local.tee $size (i32.sub (local.get $size) (i32.const 1))))
            (i32.const 0))
          (br $bytes)))))

  (func $equal (param $a i32) (param $b i32) (param $size i32) (result i32)
    (loop $words (@times (i32.add (i32.shr_u (local.get $size) (i32.const 3)) (i32.const 1)))
      (if (i32.ge_u (local.get $size) (i32.const 8))
        (then
          (local.set $size (i32.sub (local.get $size) (i32.const 8)))
          (br_if $words
            (i64.eq (i64.load (i32.add (local.get $a) (local.get $size)))
                    (i64.load (i32.add (local.get $b) (local.get $size)))))
          (return (i32.const 0)))))
    (loop $bytes (@times (i32.add (i32.and (@given $size) (i32.const 7)) (i32.const 1)))
      (if (local.get $size)
        (then
          (local.set $size (i32.sub (local.get $size) (i32.const 1)))
          (br_if $bytes
            (i32.eq (i32.load8_u (i32.add (local.get $a) (local.get $size)))
                    (i32.load8_u (i32.add (local.get $b) (local.get $size)))))
          (return (i32.const 0)))))
    (i32.const 1))

  ;; Turns a little-endian number into a big-endian one, or back, in place.
  (func $reverse (param $low i32) (param $size i32)
    (local $high i32) (local $byte i32)
    (local.set $high (i32.add (local.get $low) (local.get $size)))
    (loop $pairs (@times (i32.add (i32.shr_u (local.get $size) (i32.const 1)) (i32.const 1)))
      (if (i32.lt_u (local.get $low) (local.tee $high (i32.sub (local.get $high) (i32.const 1))))
        (then
          (local.set $byte (i32.load8_u (local.get $low)))
          (i32.store8 (local.get $low) (i32.load8_u (local.get $high)))
          (i32.store8 (local.get $high) (local.get $byte))
          (local.set $low (i32.add (local.get $low) (i32.const 1)))
          (br $pairs)))))

  ;; The size of a value less its trailing zero words, and at least 1: storage is paid by the byte.
  (func $trimmed (param $value i32) (param $size i32) (result i32)
    (loop $words (@times (i32.add (i32.shr_u (local.get $size) (i32.const 3)) (i32.const 1)))
      (if (i32.gt_u (local.get $size) (i32.const 8))
        (then
          (if (i64.eqz (i64.load (i32.sub (i32.add (local.get $value) (local.get $size)) (i32.const 8))))
            (then
              (local.set $size (i32.sub (local.get $size) (i32.const 8)))
              (br $words))))))
    (local.get $size))

  ;; A text (string, bytes or address) is a u32 length, its bytes, and zeros up to its capacity.
  ;; `from` may point into the text itself.
  (func $text.set (param $text i32) (param $capacity i32) (param $from i32) (param $length i32)
    (call $copy (i32.add (local.get $text) (i32.const 4)) (local.get $from)
      (@at_most (local.get $capacity) (local.get $length)))
    (i32.store (local.get $text) (local.get $length))
    (call $clear (i32.add (i32.add (local.get $text) (i32.const 4)) (local.get $length))
      (@at_most (local.get $capacity) (i32.sub (local.get $capacity) (local.get $length)))))

  (func $text.copy (param $to i32) (param $from i32) (param $capacity i32)
    (call $text.set (local.get $to) (local.get $capacity)
      (i32.add (local.get $from) (i32.const 4)) (i32.load (local.get $from))))

  (func $text.equal (param $a i32) (param $b i32) (param $capacity i32) (result i32)
    (if (i32.ne (i32.load (local.get $a)) (i32.load (local.get $b)))
      (then (return (i32.const 0))))
    (call $equal (local.get $a) (local.get $b)
      (i32.add (@at_most (local.get $capacity) (i32.load (local.get $a))) (i32.const 4))))

  ;; Adds a text to a storage key as its length, in `width` bytes, and its bytes. Returns the key's end.
  (func $text.join (param $to i32) (param $text i32) (param $width i32) (param $capacity i32) (result i32)
    (local $length i32)
    (i32.store (local.get $to) (local.tee $length (i32.load (local.get $text))))
    (call $copy (local.tee $to (i32.add (local.get $to) (local.get $width)))
      (i32.add (local.get $text) (i32.const 4)) (@at_most (local.get $capacity) (local.get $length)))
    (i32.add (local.get $to) (local.get $length))))
