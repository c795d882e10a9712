; Products of one or two 64-bit limbs, in registers. Most values of a wide type are no longer than that.

; r2 and r3 = pointers to limbs. Leaves their product in r5 (high) and r4, and keeps r1 to r3.
multiply_limbs:
    ldxw r6, [r2+0]
    ldxw r5, [r2+4]
    ldxw r0, [r3+0]
    ldxw r7, [r3+4]
    mov64 r4, r6
    mul64 r4, r0
    rsh64 r4, 32
    mul64 r0, r5
    add64 r0, r4
    mul64 r6, r7
    mul64 r5, r7
    mov32 r7, r0
    add64 r6, r7
    rsh64 r0, 32
    add64 r5, r0
    rsh64 r6, 32
    add64 r5, r6
    ldxdw r4, [r2+0]
    ldxdw r0, [r3+0]
    mul64 r4, r0
    exit

; r1 = product (32 bytes, which may lie on the factors), r2 and r3 = factors of 16 bytes
multiply_two_limbs:
    call multiply_limbs
    mov64 r9, r4                    ; the product's limbs are r9, r6, r7 and r8
    mov64 r6, r5
    mov64 r7, 0
    mov64 r8, 0
    ldxdw r0, [r2+8]
    jeq r0, 0, .right
.long_left:
    add64 r2, 8
    call multiply_limbs
    sub64 r2, 8
    mov64 r7, r5
    add64 r6, r4
    jge r6, r4, .right
    add64 r7, 1                     ; a product's high limb is never all ones
.right:
    ldxdw r0, [r3+8]
    jeq r0, 0, .done
.long_right:
    add64 r3, 8
    call multiply_limbs
    add64 r6, r4
    jge r6, r4, .third
    add64 r5, 1
.third:
    add64 r7, r5
    jge r7, r5, .top
    mov64 r8, 1
.top:
    ldxdw r0, [r2+8]
    jeq r0, 0, .done
.both_long:
    add64 r2, 8
    call multiply_limbs
    add64 r8, r5
    add64 r7, r4
    jge r7, r4, .done
    add64 r8, 1
.done:
    stxdw [r1+0], r9
    stxdw [r1+8], r6
    stxdw [r1+16], r7
    stxdw [r1+24], r8
    exit
