; Arithmetic on one or two 64-bit limbs, in registers. Most values of a wide type are no longer than that.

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

; Returns the quotient of two words by one. r1 = high word (less than the divisor), r2 = low, r3 = divisor
; It is long division on 32-bit digits. A guess from the divisor's top digit is at most 2 too large.
divide_words:
    mov32 r6, r2
    rsh64 r2, 32
    mov64 r4, r3
    rsh64 r4, 32
    jeq r4, 0, .one_digit
.two_digits:
    add64 r4, 1
    lddw r5, 0x100000000
    div64 r5, r4                    ; the scale that sets the divisor's top bit
    mul64 r3, r5
    mul64 r1, r5
    mul64 r2, r5
    mul64 r6, r5
    mov64 r0, r6
    rsh64 r0, 32
    add64 r2, r0
    mov32 r6, r6
    mov64 r0, r2
    rsh64 r0, 32
    add64 r0, r1                    ; what is left, with r2 and r6 as the digits to come
    mov32 r2, r2
    mov64 r4, r3
    rsh64 r4, 32
    mov32 r5, r3
    mov64 r1, r0
    div64 r1, r4
    mod64 r0, r4
    lsh64 r0, 32
    or64 r0, r2
    mov64 r7, r1
    mul64 r7, r5
    jge r0, r7, .second
    sub64 r1, 1
    sub64 r7, r0
    mov64 r0, r3
    jge r0, r7, .second
    sub64 r1, 1
    sub64 r7, r3
.second:
    sub64 r0, r7
    mov64 r7, r0
    div64 r7, r4
    mod64 r0, r4
    lsh64 r0, 32
    or64 r0, r6
    lsh64 r1, 32
    add64 r1, r7
    mul64 r7, r5
    jge r0, r7, .done
    sub64 r1, 1
    sub64 r7, r0
    jge r3, r7, .done
    sub64 r1, 1
.done:
    exit
.one_digit:
    lsh64 r1, 32
    or64 r1, r2
    mov64 r0, r1
    div64 r1, r3
    mod64 r0, r3
    lsh64 r0, 32
    or64 r0, r6
    div64 r0, r3
    lsh64 r1, 32
    or64 r1, r0
    exit

; Returns the remainder. r1 = quotient (which may be the dividend), r2 = dividend, r3 = divisor, r4 = size
divide_by_word:
    mov64 r6, r1
    add64 r6, r4
    mov64 r7, r2
    add64 r4, r2
    mov64 r1, 0
.limb:
    .repeats SIZE / 8 - 1
    sub64 r4, 8
    sub64 r6, 8
    ldxdw r9, [r4+0]
    jne r1, 0, .carried
    mov64 r1, r9
    mod64 r1, r3
    div64 r9, r3
    stxdw [r6+0], r9
    jgt r4, r7, .limb
    exit
.carried:
    stxdw [r10-8], r4
    mov64 r2, r9
    mov64 r8, r3
    call divide_words
    stxdw [r6+0], r1
    mul64 r1, r8
    sub64 r9, r1
    mov64 r1, r9
    mov64 r3, r8
    ldxdw r4, [r10-8]
    jgt r4, r7, .limb
    exit

; r1 = quotient followed by remainder (apart from the operands), r2 = dividend, r3 = divisor (at least 2^64)
; All take 16 bytes. The divisor's top 64 bits, or its high limb if that has over 32, give a guess that is
; at most 1 too large.
divide_two_limbs:
    mov64 r6, r1
    mov64 r7, r2
    mov64 r8, r3
    ldxdw r1, [r7+8]
    ldxdw r9, [r8+8]
    mov64 r0, r9
    rsh64 r0, 32
    jne r0, 0, .four_digits
.three_digits:
    mov64 r0, r9
    mov64 r4, 1                     ; ends as the high limb's length in bits
    jle r0, 0xFFFF, .byte
    rsh64 r0, 16
    add64 r4, 16
.byte:
    jle r0, 0xFF, .nibble
    rsh64 r0, 8
    add64 r4, 8
.nibble:
    jle r0, 0xF, .pair
    rsh64 r0, 4
    add64 r4, 4
.pair:
    jle r0, 3, .bit
    rsh64 r0, 2
    add64 r4, 2
.bit:
    rsh64 r0, 1
    add64 r4, r0
    mov64 r5, 64
    sub64 r5, r4
    ldxdw r3, [r8+0]
    rsh64 r3, r4
    mov64 r0, r9
    lsh64 r0, r5
    or64 r3, r0
    ldxdw r2, [r7+0]
    rsh64 r2, r4
    mov64 r0, r1
    lsh64 r0, r5
    or64 r2, r0
    rsh64 r1, r4
    call divide_words
    ja .guessed
.four_digits:
    div64 r1, r9
.guessed:
    jeq r1, 0, .multiply
    sub64 r1, 1                     ; now at most 1 too small, so the product cannot overflow
.multiply:
    stxdw [r6+0], r1
    mov64 r2, r6
    mov64 r3, r8
    call multiply_limbs
    mov64 r0, r9
    mul64 r0, r1
    add64 r5, r0
    ldxdw r2, [r7+0]
    ldxdw r3, [r7+8]
    sub64 r3, r5
    jge r2, r4, .subtract
    sub64 r3, 1
.subtract:
    sub64 r2, r4
    ldxdw r4, [r8+0]
    jlt r3, r9, .done
    jge r2, r4, .one_more
    jeq r3, r9, .done
    sub64 r3, 1
.one_more:
    sub64 r2, r4
    sub64 r3, r9
    add64 r1, 1
    stxdw [r6+0], r1
.done:
    stdw [r6+8], 0
    stxdw [r6+16], r2
    stxdw [r6+24], r3
    exit
