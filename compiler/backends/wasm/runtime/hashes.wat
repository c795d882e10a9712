;; SHA-256 and Keccak-256, for a chain whose host has neither. Both pad the message where it lies, so it
;; needs 136 spare bytes after it.
(module
  (@buffer $sha256.schedule 256)
  (@buffer $sha256.state 32)
  (@buffer $sha256.working 288)

  (func $swap_bytes (param $word i32) (result i32)
    (i32.or (i32.rotr (i32.and (local.get $word) (i32.const 0x00ff00ff)) (i32.const 8))
      (i32.and (i32.rotl (local.get $word) (i32.const 8)) (i32.const 0x00ff00ff))))

  (func $sha256.expand (param $block i32)
    (local $at i32) (local $word i32) (local $x i32)
    (loop $words
      (local.set $word (i32.add (@address $sha256.schedule) (local.get $at)))
      (i32.store (local.get $word)
        (if (result i32) (i32.lt_u (local.get $at) (i32.const 64))
          (then (call $swap_bytes (i32.load (i32.add (local.get $block) (local.get $at)))))
          (else
            (i32.add
              (i32.add (i32.load (local.tee $word (i32.sub (local.get $word) (i32.const 64))))
                (i32.xor
                  (i32.xor (i32.rotr (local.tee $x (i32.load offset=4 (local.get $word))) (i32.const 7))
                    (i32.rotr (local.get $x) (i32.const 18)))
                  (i32.shr_u (local.get $x) (i32.const 3))))
              (i32.add (i32.load offset=36 (local.get $word))
                (i32.xor
                  (i32.xor (i32.rotr (local.tee $x (i32.load offset=56 (local.get $word))) (i32.const 17))
                    (i32.rotr (local.get $x) (i32.const 19)))
                  (i32.shr_u (local.get $x) (i32.const 10))))))))
      (br_if $words (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.const 256)))))

  ;; The working variables a..h are a window that slides down one word a round, so none of them moves.
  (func $sha256.compress
    (local $at i32) (local $window i32) (local $a i32) (local $e i32) (local $sum i32)
    (call $copy (local.tee $window (@address $sha256.working 256)) (@address $sha256.state) (i32.const 32))
    (loop $rounds
      (local.set $a (i32.load (local.get $window)))
      (local.set $e (i32.load offset=16 (local.get $window)))
      (local.set $sum
        (i32.add
          (i32.add
            (i32.add (i32.load offset=28 (local.get $window))
              (i32.xor
                (i32.xor (i32.rotr (local.get $e) (i32.const 6))
                  (i32.rotr (local.get $e) (i32.const 11)))
                (i32.rotr (local.get $e) (i32.const 25))))
            (i32.xor (i32.load offset=24 (local.get $window))
              (i32.and (local.get $e)
                (i32.xor (i32.load offset=20 (local.get $window)) (i32.load offset=24 (local.get $window))))))
          (i32.add (i32.load (i32.add (@constant $SHA256_ROUNDS) (local.get $at)))
            (i32.load (i32.add (@address $sha256.schedule) (local.get $at))))))
      (i32.store offset=12 (local.get $window)
        (i32.add (i32.load offset=12 (local.get $window)) (local.get $sum)))
      (i32.store (local.tee $window (i32.sub (local.get $window) (i32.const 4)))
        (i32.add
          (i32.add (local.get $sum)
            (i32.xor
              (i32.xor (i32.rotr (local.get $a) (i32.const 2))
                (i32.rotr (local.get $a) (i32.const 13)))
              (i32.rotr (local.get $a) (i32.const 22))))
          (i32.or (i32.and (local.get $a) (i32.load offset=8 (local.get $window)))
            (i32.and (i32.load offset=12 (local.get $window))
              (i32.or (local.get $a) (i32.load offset=8 (local.get $window)))))))
      (br_if $rounds (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.const 256))))
    (local.set $at (i32.const 32))
    (loop $words
      (local.set $a (i32.add (@address $sha256.state) (local.tee $at (i32.sub (local.get $at) (i32.const 4)))))
      (i32.store (local.get $a)
        (i32.add (i32.load (local.get $a)) (i32.load (i32.add (local.get $window) (local.get $at)))))
      (br_if $words (local.get $at))))

  (func $sha256 (param $to i32) (param $message i32) (param $size i32)
    (local $end i32) (local $at i32)
    (local.set $end (i32.add (local.get $message) (local.get $size)))
    (call $clear (local.get $end) (i32.const 72))
    (i32.store8 (local.get $end) (i32.const 0x80))
    (local.set $end
      (i32.add (local.get $message) (i32.and (i32.add (local.get $size) (i32.const 72)) (i32.const -64))))
    (i32.store (i32.sub (local.get $end) (i32.const 4))
      (call $swap_bytes (i32.shl (local.get $size) (i32.const 3))))
    (call $copy (@address $sha256.state) (@constant $SHA256_START) (i32.const 32))
    (loop $blocks
      (call $sha256.expand (local.get $message))
      (call $sha256.compress)
      (br_if $blocks
        (i32.lt_u (local.tee $message (i32.add (local.get $message) (i32.const 64))) (local.get $end))))
    (loop $words
      (i32.store (i32.add (local.get $to) (local.get $at))
        (call $swap_bytes (i32.load (i32.add (@address $sha256.state) (local.get $at)))))
      (br_if $words (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.const 32)))))

  ;; codegen/keccak.py writes the sponge.
  (func $keccak256 (param $to i32) (param $message i32) (param $size i32)
    (local $last i32)
    (local.set $last (i32.add (local.get $message) (local.get $size)))
    (call $clear (local.get $last) (i32.const 136))
    (i32.store8 (local.get $last) (i32.const 1))
    (local.set $last
      (i32.sub (i32.add (local.get $last) (i32.const 135)) (i32.rem_u (local.get $size) (i32.const 136))))
    (i32.store8 (local.get $last) (i32.or (i32.load8_u (local.get $last)) (i32.const 0x80)))
    (call $keccak.sponge (local.get $to) (local.get $message) (local.get $last))))
