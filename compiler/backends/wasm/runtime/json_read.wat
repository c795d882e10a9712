;; The pieces of a strict JSON reader. The input is followed by a zero byte, which no rule accepts, so
;; nothing here checks for its end. Loop bounds assume compact JSON.
(module
  (global $json.cursor (mut i32) (i32.const 0))

  (func $json.next (result i32)
    (i32.load8_u (global.get $json.cursor))
    (global.set $json.cursor (i32.add (global.get $json.cursor) (i32.const 1))))

  ;; Consumes white space and the byte after it. The mask has the bits of tab, LF, CR and space.
  (func $json.token (result i32)
    (local $byte i32)
    (loop $spaces (@times (i32.const 1))
      (br_if $spaces
        (i32.and (i32.le_u (local.tee $byte (call $json.next)) (i32.const 32))
          (i32.wrap_i64 (i64.shr_u (i64.const 0x100002600) (i64.extend_i32_u (local.get $byte)))))))
    (local.get $byte))

  (func $json.require (param $holds i32)
    (if (i32.eqz (local.get $holds)) (then (@unusual) (@fail "BadInput"))))

  (func $json.expect (param $byte i32)
    (if (i32.ne (i32.load8_u (global.get $json.cursor)) (local.get $byte))
      (then
        (@unusual)
        (call $json.require (i32.eq (call $json.token) (local.get $byte)))
        (return)))
    (global.set $json.cursor (i32.add (global.get $json.cursor) (i32.const 1))))

  ;; Consumes white space, and then `byte` if that is next.
  (func $json.consumes (param $byte i32) (result i32)
    (if (i32.eq (call $json.token) (local.get $byte)) (then (return (i32.const 1))))
    (global.set $json.cursor (i32.sub (global.get $json.cursor) (i32.const 1)))
    (i32.const 0))

  ;; Only white space may lie between the cursor and `end`.
  (func $json.finish (param $end i32)
    (drop (call $json.token))
    (call $json.require (i32.gt_u (global.get $json.cursor) (local.get $end))))

  (func $json.hex_digit (param $char i32) (result i32)
    (if (i32.lt_u (i32.sub (local.get $char) (i32.const 48)) (i32.const 10))
      (then (return (i32.sub (local.get $char) (i32.const 48)))))
    (call $json.require
      (i32.lt_u (local.tee $char (i32.sub (i32.or (local.get $char) (i32.const 32)) (i32.const 97)))
        (i32.const 6)))
    (i32.add (local.get $char) (i32.const 10)))

  ;; The four hex digits of a \u escape. The leading 1 counts them as it moves up.
  (func $json.code_unit (result i32)
    (local $unit i32)
    (local.set $unit (i32.const 1))
    (loop $digits (@times (i32.const 4))
      (br_if $digits
        (i32.eqz
          (i32.shr_u
            (local.tee $unit
              (i32.or (i32.shl (local.get $unit) (i32.const 4)) (call $json.hex_digit (call $json.next))))
            (i32.const 16)))))
    (i32.and (local.get $unit) (i32.const 0xffff)))

  ;; The next character of a string that can only be right if it is a name or a number, or -1 at its end.
  ;; No short escape spells such a character, and the caller refuses whatever it did not expect.
  (func $json.plain_char (result i32)
    (local $byte i32)
    (local.set $byte (i32.load8_u (global.get $json.cursor)))
    (global.set $json.cursor (i32.add (global.get $json.cursor) (i32.const 1)))
    (if (i32.eq (local.get $byte) (i32.const 92))
      (then
        (@unusual)
        (call $json.require (i32.eq (call $json.next) (i32.const 117)))
        (return (call $json.code_unit))))
    (select (i32.const -1) (local.get $byte) (i32.eq (local.get $byte) (i32.const 34))))

  ;; Consumes the next string if it is `name`, which is ASCII and ends with the byte 0xff. The cost model's
  ;; subject is how many characters can be compared.
  (func $json.match (param $name i32) (result i32)
    (local $start i32) (local $char i32)
    (local.set $start (global.get $json.cursor))
    (call $json.expect (i32.const 34))
    (loop $chars (@times (@it))
      (if (i32.eq (local.tee $char (call $json.plain_char)) (i32.load8_s (local.get $name)))
        (then
          (local.set $name (i32.add (local.get $name) (i32.const 1)))
          (br_if $chars (i32.ge_s (local.get $char) (i32.const 0)))
          (return (i32.const 1)))))
    (global.set $json.cursor (local.get $start))
    (i32.const 0))

  ;; The same for any name, given as 32-bit code points that end with -1.
  (func $json.match_unicode (param $name i32) (result i32)
    (local $start i32) (local $point i32)
    (local.set $start (global.get $json.cursor))
    (call $json.expect (i32.const 34))
    (loop $points (@times (@it))
      (if (i32.eq (local.tee $point (call $json.code_point)) (i32.load (local.get $name)))
        (then
          (local.set $name (i32.add (local.get $name) (i32.const 4)))
          (br_if $points (i32.ge_s (local.get $point) (i32.const 0)))
          (return (i32.const 1)))))
    (global.set $json.cursor (local.get $start))
    (i32.const 0))

  ;; The words are compared as little-endian numbers: "rue" and "alse".
  (func $json.bool (result i64)
    (local $first i32) (local $rest i32)
    (local.set $first (call $json.token))
    (local.set $rest (i32.load (global.get $json.cursor)))
    (global.set $json.cursor (i32.add (global.get $json.cursor) (i32.const 3)))
    (if (i32.eq (local.get $first) (i32.const 116))
      (then
        (call $json.require (i32.eq (i32.and (local.get $rest) (i32.const 0xffffff)) (i32.const 0x657572)))
        (return (i64.const 1))))
    (call $json.require
      (i32.and (i32.eq (local.get $first) (i32.const 102)) (i32.eq (local.get $rest) (i32.const 0x65736c61))))
    (drop (call $json.next))
    (i64.const 0))

  ;; Consumes `null` if that is next. No other value starts with its first letter.
  (func $json.null (result i32)
    (if (i32.eqz (call $json.consumes (i32.const 110))) (then (return (i32.const 0))))
    (call $json.require
      (i32.eq (i32.load (i32.sub (global.get $json.cursor) (i32.const 1))) (i32.load (@text "null"))))
    (global.set $json.cursor (i32.add (global.get $json.cursor) (i32.const 3)))
    (i32.const 1))

  (func $json.digit (param $char i32) (result i64)
    (call $json.require (i32.lt_u (local.tee $char (i32.sub (local.get $char) (i32.const 48))) (i32.const 10)))
    (i64.extend_i32_u (local.get $char)))

  ;; A bare number of at most `bits` bits, which is below 60. What follows a leading 0 is left for the
  ;; caller to trip over, as is a fraction or an exponent.
  (func $json.number (param $bits i64) (result i64)
    (local $value i64)
    (local.set $value (call $json.digit (call $json.token)))
    (loop $digits (@times (@at_most (i32.const 10) (@digits (@it))))
      (if (i32.and (i64.ne (local.get $value) (i64.const 0))
            (i32.lt_u (i32.sub (i32.load8_u (global.get $json.cursor)) (i32.const 48)) (i32.const 10)))
        (then
          (local.set $value
            (i64.add (i64.mul (local.get $value) (i64.const 10)) (call $json.digit (call $json.next))))
          (call $json.require (i64.eqz (i64.shr_u (local.get $value) (local.get $bits))))
          (br $digits))))
    (local.get $value))

  ;; A digit fits if the value before it is not 0 and is at most (2**64 - 1 - digit) // 10.
  (func $json.u64 (result i64)
    (local $char i32) (local $value i64) (local $digit i64)
    (call $json.expect (i32.const 34))
    (local.set $value (call $json.digit (call $json.plain_char)))
    (loop $digits (@times (@at_most (i32.const 20) (@digits (@it))))
      (if (i32.ge_s (local.tee $char (call $json.plain_char)) (i32.const 0))
        (then
          (call $json.require
            (i64.lt_u (i64.sub (local.get $value) (i64.const 1))
              (i64.div_u (i64.sub (i64.const -1) (local.tee $digit (call $json.digit (local.get $char))))
                (i64.const 10))))
          (local.set $value (i64.add (i64.mul (local.get $value) (i64.const 10)) (local.get $digit)))
          (br $digits))))
    (local.get $value))

  (func $json.wide (param $to i32) (param $size i32)
    (local $char i32) (local $first i64)
    (call $json.expect (i32.const 34))
    (call $wide.set (local.get $to) (local.tee $first (call $json.digit (call $json.plain_char)))
      (local.get $size))
    (loop $digits (@times (@digits (@it)))
      (if (i32.ge_s (local.tee $char (call $json.plain_char)) (i32.const 0))
        (then
          (call $json.require
            (i32.eqz
              (i32.or (i64.eqz (local.get $first))
                (call $limbs.scale (local.get $to) (local.get $size) (i64.const 10)
                  (call $json.digit (local.get $char))))))
          (br $digits)))))

  ;; Reads "0x..." as at most `capacity` bytes, and returns how many there were.
  (func $json.hex (param $to i32) (param $capacity i32) (result i32)
    (local $length i32) (local $char i32)
    (call $json.expect (i32.const 34))
    (call $json.require (i32.eq (call $json.plain_char) (i32.const 48)))
    (call $json.require (i32.eq (call $json.plain_char) (i32.const 120)))
    (loop $bytes (@times (i32.add (local.get $capacity) (i32.const 1)))
      (if (i32.ge_s (local.tee $char (call $json.plain_char)) (i32.const 0))
        (then
          (call $json.require (i32.lt_u (local.get $length) (local.get $capacity)))
          (i32.store8 (i32.add (local.get $to) (local.get $length))
            (i32.or (i32.shl (call $json.hex_digit (local.get $char)) (i32.const 4))
              (call $json.hex_digit (call $json.plain_char))))
          (local.set $length (i32.add (local.get $length) (i32.const 1)))
          (br $bytes))))
    (local.get $length))

  (func $json.hash (param $to i32)
    (call $json.require (i32.eq (call $json.hex (local.get $to) (i32.const 32)) (i32.const 32))))

  ;; This and the other readers of texts rely on `text` being all zeros, as unread arguments are.
  (func $json.bytes (param $text i32) (param $capacity i32)
    (i32.store (local.get $text)
      (call $json.hex (i32.add (local.get $text) (i32.const 4)) (local.get $capacity)))))
