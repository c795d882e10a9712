;; The values that CW20 spells in its own way, and the attributes that are its events.
(module
  (func $base64.digit (param $char i32) (result i32)
    (if (i32.lt_u (i32.sub (local.get $char) (i32.const 65)) (i32.const 26))
      (then (return (i32.sub (local.get $char) (i32.const 65)))))
    (if (i32.lt_u (i32.sub (local.get $char) (i32.const 97)) (i32.const 26))
      (then (return (i32.sub (local.get $char) (i32.const 71)))))
    (if (i32.lt_u (i32.sub (local.get $char) (i32.const 48)) (i32.const 10))
      (then (return (i32.add (local.get $char) (i32.const 4)))))
    (if (i32.eq (local.get $char) (i32.const 43)) (then (return (i32.const 62))))
    (call $json.require (i32.eq (local.get $char) (i32.const 47)))
    (i32.const 63))

  ;; Decodes base64, with or without padding, over its own text. Leaves the start and the size at `to`.
  (func $json.binary (param $to i32)
    (local $end i32) (local $char i32) (local $bits i32) (local $count i32)
    (i32.store (local.get $to) (local.tee $end (global.get $json.cursor)))
    (call $json.expect (i32.const 34))
    (loop $chars
      (local.set $char (call $json.code_point))
      (if (i32.and (i32.ge_s (local.get $char) (i32.const 0)) (i32.ne (local.get $char) (i32.const 61)))
        (then
          (local.set $bits
            (i32.or (i32.shl (local.get $bits) (i32.const 6)) (call $base64.digit (local.get $char))))
          (if (i32.ge_u (local.tee $count (i32.add (local.get $count) (i32.const 6))) (i32.const 8))
            (then
              (local.set $count (i32.sub (local.get $count) (i32.const 8)))
              (i32.store8 (local.get $end) (i32.shr_u (local.get $bits) (local.get $count)))
              (local.set $end (i32.add (local.get $end) (i32.const 1)))))
          (br $chars))))
    ;; A lone last character holds no byte. Each "=" stands for two of the bits that are left over.
    (call $json.require (i32.lt_u (local.get $count) (i32.const 6)))
    (loop $padding
      (if (i32.ge_s (local.get $char) (i32.const 0))
        (then
          (call $json.require (select (local.get $count) (i32.const 0) (i32.eq (local.get $char) (i32.const 61))))
          (local.set $count (i32.sub (local.get $count) (i32.const 2)))
          (local.set $char (call $json.code_point))
          (br $padding))))
    (i32.store offset=4 (local.get $to) (i32.sub (local.get $end) (i32.load (local.get $to)))))

  (func $out.binary (param $binary i32)
    (call $out.byte (i32.const 34))
    (if (i32.load offset=4 (local.get $binary))
      (then (call $out.base64 (i32.load (local.get $binary)) (i32.load offset=4 (local.get $binary)))))
    (call $out.byte (i32.const 34)))

  ;; A bare number of 64 bits. The test of each digit is that of $json.u64.
  (func $cw20.height (result i64)
    (local $value i64) (local $digit i64)
    (local.set $value (call $json.digit (call $json.token)))
    (loop $digits
      (if (i32.lt_u (i32.sub (i32.load8_u (global.get $json.cursor)) (i32.const 48)) (i32.const 10))
        (then
          (local.set $digit (call $json.digit (call $json.next)))
          (call $json.require
            (i64.lt_u (i64.sub (local.get $value) (i64.const 1))
              (i64.div_u (i64.sub (i64.const -1) (local.get $digit)) (i64.const 10))))
          (local.set $value (i64.add (i64.mul (local.get $value) (i64.const 10)) (local.get $digit)))
          (br $digits))))
    (local.get $value))

  (global $cw20.resume (mut i32) (i32.const 0))
  (global $cw20.attributes_size (mut i32) (i32.const 0))
  (func $cw20.begin_attributes
    (global.set $cw20.resume (global.get $out))
    (global.set $out (i32.add (@address $attributes) (global.get $cw20.attributes_size))))

  (func $cw20.end_attributes
    (global.set $cw20.attributes_size (i32.sub (global.get $out) (@address $attributes)))
    (global.set $out (global.get $cw20.resume)))

  (func $cw20.write_attributes
    (call $out.bytes (@address $attributes) (global.get $cw20.attributes_size))
    (call $out.close_list)))
