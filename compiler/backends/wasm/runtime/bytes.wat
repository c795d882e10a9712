;; The operations on `Bytes` that are too long to repeat in place.
(module
  (func $bytes.slice (param $to i32) (param $capacity i32) (param $text i32) (param $start i64)
    (param $stop i64)
    (local.set $stop (call $narrow.min (local.get $stop) (i64.load32_u (local.get $text))))
    (local.set $start (call $narrow.min (local.get $start) (local.get $stop)))
    (call $text.set (local.get $to) (local.get $capacity)
      (i32.add (i32.add (local.get $text) (i32.const 4)) (i32.wrap_i64 (local.get $start)))
      (i32.wrap_i64 (i64.sub (local.get $stop) (local.get $start)))))

  (func $bytes.to_u256 (param $to i32) (param $from i32) (param $size i32)
    (loop $excess (@times (@minus (local.get $size) (i32.const 31)))
      (if (i32.gt_u (local.get $size) (i32.const 32))
        (then
          (if (i32.load8_u (local.get $from)) (then (@fail "Overflow")))
          (local.set $from (i32.add (local.get $from) (i32.const 1)))
          (local.set $size (i32.sub (local.get $size) (i32.const 1)))
          (br $excess))))
    (call $clear (local.get $to) (i32.const 32))
    (call $bytes.big_endian (local.get $to) (local.get $from) (@at_most (i32.const 32) (local.get $size))))

  (func $bytes.big_endian (param $to i32) (param $from i32) (param $size i32)
    (call $copy (local.get $to) (local.get $from) (local.get $size))
    (call $reverse (local.get $to) (local.get $size))))
