;; Writing compact JSON at a cursor. Buffers are sized for the worst case when the contract is built.
(module
  (global $out (mut i32) (i32.const 0))

  (func $out.byte (param $byte i32)
    (i32.store8 (global.get $out) (local.get $byte))
    (global.set $out (i32.add (global.get $out) (i32.const 1))))

  (func $out.bytes (param $from i32) (param $size i32)
    (call $copy (global.get $out) (local.get $from) (local.get $size))
    (global.set $out (i32.add (global.get $out) (local.get $size))))

  (func $out.bool (param $value i64)
    (if (i64.eqz (local.get $value))
      (then (call $out.bytes (@text "false") (i32.const 5)))
      (else (call $out.bytes (@text "true") (i32.const 4)))))

  (func $out.number (param $value i64)
    (local $unit i64)
    (local.set $unit (i64.const 1))
    (loop $scale (@times (@at_most (i32.const 20) (@digits (@it))))
      (if (i64.ge_u (i64.div_u (local.get $value) (local.get $unit)) (i64.const 10))
        (then
          (local.set $unit (i64.mul (local.get $unit) (i64.const 10)))
          (br $scale))))
    (loop $digits (@times (@at_most (i32.const 20) (@digits (@it))))
      (call $out.byte
        (i32.add (i32.wrap_i64 (i64.rem_u (i64.div_u (local.get $value) (local.get $unit)) (i64.const 10)))
          (i32.const 48)))
      (br_if $digits (i64.ne (local.tee $unit (i64.div_u (local.get $unit) (i64.const 10))) (i64.const 0)))))

  (func $out.u64 (param $value i64)
    (call $out.byte (i32.const 34))
    (call $out.number (local.get $value) (@about (@it)))
    (call $out.byte (i32.const 34)))

  ;; Digits come out lowest first, nine to a division, and are turned round at the end.
  (@buffer $out.rest 32)
  (func $out.wide (param $value i32) (param $size i32)
    (local $start i32) (local $more i32) (local $left i32) (local $digits i32)
    (call $out.byte (i32.const 34))
    (local.set $start (global.get $out))
    (call $copy (@address $out.rest) (local.get $value) (local.get $size))
    (loop $groups (@times (i32.div_u (i32.add (@digits (@it)) (i32.const 8)) (i32.const 9)))
      (local.set $digits
        (i32.wrap_i64 (call $limbs.split (@address $out.rest) (local.get $size) (i64.const 1000000000))))
      (local.set $more (call $limbs.used (@address $out.rest) (local.get $size)))
      (local.set $left (i32.const 9))
      (loop $group (@times (@at_most (i32.const 9) (@digits (@it))))
        (call $out.byte (i32.add (i32.rem_u (local.get $digits) (i32.const 10)) (i32.const 48)))
        (local.set $digits (i32.div_u (local.get $digits) (i32.const 10)))
        (local.set $left (i32.sub (local.get $left) (i32.const 1)))
        (br_if $group (select (local.get $left) (local.get $digits) (local.get $more))))
      (br_if $groups (local.get $more)))
    (call $reverse (local.get $start)
      (@at_most (@digits (@it)) (i32.sub (global.get $out) (local.get $start))))
    (call $out.byte (i32.const 34)))

  (func $out.hex_byte (param $byte i32)
    (call $out.byte
      (i32.load8_u (i32.add (@text "0123456789abcdef") (i32.shr_u (local.get $byte) (i32.const 4)))))
    (call $out.byte
      (i32.load8_u (i32.add (@text "0123456789abcdef") (i32.and (local.get $byte) (i32.const 15))))))

  (func $out.hex (param $from i32) (param $size i32)
    (call $out.bytes (@text "\"0x") (i32.const 3))
    (loop $bytes (@times (i32.add (local.get $size) (i32.const 1)))
      (if (local.get $size)
        (then
          (call $out.hex_byte (i32.load8_u (local.get $from)))
          (local.set $from (i32.add (local.get $from) (i32.const 1)))
          (local.set $size (i32.sub (local.get $size) (i32.const 1)))
          (br $bytes))))
    (call $out.byte (i32.const 34)))

  (func $out.string (param $from i32) (param $size i32)
    (local $byte i32)
    (call $out.byte (i32.const 34))
    (loop $bytes (@times (i32.add (local.get $size) (i32.const 1)))
      (if (local.get $size)
        (then
          (if (i32.lt_u (local.tee $byte (i32.load8_u (local.get $from))) (i32.const 32))
            (then
              (i32.store (global.get $out) (i32.load (@text "\\u00")))
              (global.set $out (i32.add (global.get $out) (i32.const 4)))
              (call $out.hex_byte (local.get $byte)))
            (else
              (if (i32.or (i32.eq (local.get $byte) (i32.const 34)) (i32.eq (local.get $byte) (i32.const 92)))
                (then (call $out.byte (i32.const 92))))
              (call $out.byte (local.get $byte))))
          (local.set $from (i32.add (local.get $from) (i32.const 1)))
          (local.set $size (i32.sub (local.get $size) (i32.const 1)))
          (br $bytes))))
    (call $out.byte (i32.const 34)))

  ;; Ends a list in which every item was followed by a comma.
  (func $out.close_list
    (global.set $out
      (i32.sub (global.get $out)
        (i32.eq (i32.load8_u (i32.sub (global.get $out) (i32.const 1))) (i32.const 44))))
    (call $out.byte (i32.const 93)))

  ;; Overwrites the two bytes after the input with zeros, which pad its last group.
  (func $out.base64 (param $from i32) (param $size i32)
    (local $group i32) (local $shift i32)
    (i32.store16 (i32.add (local.get $from) (local.get $size)) (i32.const 0))
    (loop $groups
      (local.set $group
        (i32.or (i32.shl (i32.load8_u (local.get $from)) (i32.const 16))
          (i32.or (i32.shl (i32.load8_u offset=1 (local.get $from)) (i32.const 8))
            (i32.load8_u offset=2 (local.get $from)))))
      (local.set $shift (i32.const 18))
      (loop $chars
        (call $out.byte
          (select
            (i32.load8_u
              (i32.add (@text "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
                (i32.and (i32.shr_u (local.get $group) (local.get $shift)) (i32.const 63))))
            (i32.const 61)
            (i32.ge_s (local.get $size) (i32.const 0))))
        (local.set $size (i32.sub (local.get $size) (i32.const 1)))
        (br_if $chars (i32.ge_s (local.tee $shift (i32.sub (local.get $shift) (i32.const 6))) (i32.const 0))))
      (local.set $from (i32.add (local.get $from) (i32.const 3)))
      (br_if $groups (i32.gt_s (local.tee $size (i32.add (local.get $size) (i32.const 1))) (i32.const 0))))))
