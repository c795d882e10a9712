;; The allocators. The linker binds $heap.allocate and $heap.release to one pair of these.
(module
  (import "env" "host_allocate" (func $host.allocate (param i32) (result i32)))
  (import "env" "host_release" (func $host.release (param i32 i32)))

  (global $bump.top (mut i32) (@constant $HEAP_BASE))

  ;; A contract that could run out of memory is refused when it is built, so the trap is only a guard.
  (func $bump.allocate (param $size i32) (result i32)
    (local $missing i32)
    (global.get $bump.top)
    (global.set $bump.top (i32.add (global.get $bump.top) (local.get $size)))
    (local.set $missing
      (i32.sub (i32.shr_u (i32.add (global.get $bump.top) (i32.const 0xffff)) (i32.const 16)) (memory.size)))
    (if (i32.gt_s (local.get $missing) (i32.const 0))
      (then
        (if (i32.lt_s (memory.grow (local.get $missing)) (i32.const 0)) (then (unreachable))))))

  (func $bump.release (param $block i32) (param $size i32))

  (func $bump.reset
    (global.set $bump.top (@constant $HEAP_BASE)))

  ;; Blocks come in powers of two. Each size has a list of free blocks, linked through their first word.
  (@buffer $free_list.heads 132)

  (func $free_list.class (param $size i32) (result i32)
    (i32.sub (i32.const 32) (i32.clz (i32.sub (local.get $size) (i32.const 1)))))

  (func $free_list.head (param $size i32) (result i32)
    (i32.add (@address $free_list.heads) (i32.shl (call $free_list.class (local.get $size)) (i32.const 2))))

  (func $free_list.allocate (param $size i32) (result i32)
    (local $head i32) (local $block i32)
    (if (local.tee $block (i32.load (local.tee $head (call $free_list.head (local.get $size)))))
      (then
        (i32.store (local.get $head) (i32.load (local.get $block)))
        (return (local.get $block))))
    (call $bump.allocate (i32.shl (i32.const 1) (call $free_list.class (local.get $size)))))

  (func $free_list.release (param $block i32) (param $size i32)
    (local $head i32)
    (i32.store (local.get $block) (i32.load (local.tee $head (call $free_list.head (local.get $size)))))
    (i32.store (local.get $head) (local.get $block)))

  ;; Counting wraps whichever allocator is bound: a block below the highest one so far is a reuse.
  (global $alloc.allocations (mut i64) (i64.const 0))
  (global $alloc.reuses (mut i64) (i64.const 0))
  (global $alloc.deallocations (mut i64) (i64.const 0))
  (global $alloc.peak_bytes (mut i64) (i64.const 0))

  (func $counted.allocate (param $size i32) (result i32)
    (local $block i32) (local $end i64)
    (local.set $block (call $heap.allocate (local.get $size)))
    (local.set $end
      (i64.extend_i32_u (i32.sub (i32.add (local.get $block) (local.get $size)) (@constant $HEAP_BASE))))
    (global.set $alloc.allocations (i64.add (global.get $alloc.allocations) (i64.const 1)))
    (if (i64.lt_u (i64.sub (local.get $end) (i64.extend_i32_u (local.get $size)))
        (global.get $alloc.peak_bytes))
      (then (global.set $alloc.reuses (i64.add (global.get $alloc.reuses) (i64.const 1)))))
    (global.set $alloc.peak_bytes (call $narrow.max (global.get $alloc.peak_bytes) (local.get $end)))
    (local.get $block))

  (func $counted.release (param $block i32) (param $size i32)
    (global.set $alloc.deallocations (i64.add (global.get $alloc.deallocations) (i64.const 1)))
    (call $heap.release (local.get $block) (local.get $size))))
