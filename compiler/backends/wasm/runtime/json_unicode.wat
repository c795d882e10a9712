;; Reading JSON strings that may hold any text: escapes, surrogate pairs and UTF-8.
(module
  ;; What follows a backslash. The table pairs each short escape with its meaning.
  (func $json.escape (result i32)
    (local $letter i32) (local $at i32) (local $high i32) (local $low i32)
    (if (i32.ne (local.tee $letter (call $json.next)) (i32.const 117))
      (then
        (loop $pairs (@times (i32.const 8))
          (call $json.require (i32.lt_u (local.get $at) (i32.const 16)))
          (local.set $low (i32.load16_u (i32.add (@text "\"\"\\\\//b\08f\0cn\0ar\0dt\09") (local.get $at))))
          (local.set $at (i32.add (local.get $at) (i32.const 2)))
          (br_if $pairs (i32.ne (i32.and (local.get $low) (i32.const 255)) (local.get $letter))))
        (return (i32.shr_u (local.get $low) (i32.const 8)))))
    (if (i32.ne (i32.shr_u (local.tee $high (call $json.code_unit)) (i32.const 10)) (i32.const 0x36))
      (then (return (local.get $high))))
    (@unusual)
    (call $json.require (i32.eq (call $json.next) (i32.const 92)))
    (call $json.require (i32.eq (call $json.next) (i32.const 117)))
    (call $json.require
      (i32.lt_u (local.tee $low (i32.sub (call $json.code_unit) (i32.const 0xdc00))) (i32.const 0x400)))
    (i32.add (i32.shl (i32.sub (local.get $high) (i32.const 0xd7c0)) (i32.const 10)) (local.get $low)))

  (func $utf8.size (param $point i32) (result i32)
    (i32.add
      (i32.add (i32.const 1) (i32.ge_u (local.get $point) (i32.const 0x80)))
      (i32.add (i32.ge_u (local.get $point) (i32.const 0x800))
        (i32.ge_u (local.get $point) (i32.const 0x10000)))))

  ;; The rest of a UTF-8 sequence, whose first byte has as many leading ones as the sequence has bytes.
  (func $json.sequence (param $point i32) (result i32)
    (local $size i32) (local $left i32) (local $byte i32)
    (local.set $size (i32.clz (i32.shl (i32.xor (local.get $point) (i32.const 255)) (i32.const 24))))
    (call $json.require (i32.lt_u (i32.sub (local.get $size) (i32.const 2)) (i32.const 3)))
    (local.set $point
      (i32.and (local.get $point) (i32.shr_u (i32.const 127) (local.tee $left (local.get $size)))))
    (loop $bytes (@times (i32.const 3))
      (call $json.require
        (i32.lt_u (local.tee $byte (i32.sub (call $json.next) (i32.const 128))) (i32.const 64)))
      (local.set $point (i32.or (i32.shl (local.get $point) (i32.const 6)) (local.get $byte)))
      (br_if $bytes (i32.gt_u (local.tee $left (i32.sub (local.get $left) (i32.const 1))) (i32.const 1))))
    (call $json.require
      (i32.and (i32.eq (call $utf8.size (local.get $point)) (local.get $size))
        (i32.le_u (local.get $point) (i32.const 0x10ffff))))
    (local.get $point))

  ;; The next code point of a string, which is never a surrogate, or -1 at its end.
  (func $json.code_point (result i32)
    (local $point i32)
    (if (i32.eq (local.tee $point (call $json.next)) (i32.const 34)) (then (return (i32.const -1))))
    (call $json.require (i32.ge_u (local.get $point) (i32.const 32)))
    (if (i32.eq (local.get $point) (i32.const 92))
      (then (local.set $point (call $json.escape)))
      (else
        (if (i32.ge_u (local.get $point) (i32.const 128))
          (then (local.set $point (call $json.sequence (local.get $point)))))))
    (call $json.require (i32.ne (i32.shr_u (local.get $point) (i32.const 11)) (i32.const 0x1b)))
    (local.get $point))

  (func $json.string (param $text i32) (param $capacity i32)
    (local $point i32) (local $size i32) (local $start i32) (local $at i32)
    (call $json.expect (i32.const 34))
    (loop $points (@times (i32.add (local.get $capacity) (i32.const 1)))
      (if (i32.ge_s (local.tee $point (call $json.code_point)) (i32.const 0))
        (then
          (local.set $start (i32.add (local.get $text) (i32.load (local.get $text))))
          (local.set $size (call $utf8.size (local.get $point)))
          (i32.store (local.get $text) (i32.add (i32.load (local.get $text)) (local.get $size)))
          (call $json.require (i32.le_u (i32.load (local.get $text)) (local.get $capacity)))
          (if (local.tee $at (i32.sub (local.get $size) (i32.const 1)))
            (then
              ;; Each further byte uses up a turn of the outer loop, which pays for it.
              (loop $bytes (@times (i32.const 1))
                (i32.store8 offset=4 (i32.add (local.get $start) (local.get $at))
                  (i32.or (i32.and (local.get $point) (i32.const 63)) (i32.const 128)))
                (local.set $point (i32.shr_u (local.get $point) (i32.const 6)))
                (br_if $bytes (local.tee $at (i32.sub (local.get $at) (i32.const 1)))))
              (local.set $point (i32.or (local.get $point) (i32.shr_u (i32.const 0xf00) (local.get $size))))))
          (i32.store8 offset=4 (local.get $start) (local.get $point))
          (br $points))))))
