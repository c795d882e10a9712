; Division by one or two 64-bit limbs, in registers.

; Returns the quotient of two words by one. r1 = high word (less than the divisor), r2 = low, r3 = divisor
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
    add64 r0, r1
    mov32 r2, r2
    call divide_scaled_words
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

; The same, by long division on 32-bit digits. A guess from the divisor's top digit is at most 2 too large.
; r0 = high word, r2 and r6 = the low word's digits, r3 = divisor, whose top bit is set
divide_scaled_words:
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

; r0 = a word that is not zero. Leaves its length in bits in r4, and keeps r1 to r3.
word_length:
    mov64 r4, 1
    mov32 r5, r0
    jeq r5, r0, .half
    rsh64 r0, 32
    mov64 r4, 33
.half:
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
    call word_length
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

; Knuth's algorithm D on limbs, for a divisor of exactly two. Both operands are shifted, as they are read,
; so that the divisor's top bit is set. r6 and r7 are what is left, and r9 is the divisor's high limb.
; r1 = quotient (holding zeros) followed by 16 bytes of remainder, r2 = dividend, r3 = divisor, r4 = size
.equ LOW_LIMB, -8
.equ SHIFT, -16
.equ START, -24
.equ TO_QUOTIENT, -32
.equ REMAINDER_AT, -40
divide_by_two_limbs:
    mov64 r8, r2
    add64 r8, r4
    add64 r4, r1
    stxdw [r10+REMAINDER_AT], r4
    sub64 r1, r2
    stxdw [r10+TO_QUOTIENT], r1
    stxdw [r10+START], r2
    add64 r2, 8
.trim:
    .repeats ZERO_LIMBS
    sub64 r8, 8
    ldxdw r7, [r8+0]
    jne r7, 0, .trimmed
    jgt r8, r2, .trim
.trimmed:
    ldxdw r9, [r3+8]
    mov64 r0, r9
    call word_length
    sub64 r4, 1                     ; the bits that leave a limb are shifted down by 1 and by this
    mov64 r5, r4
    xor64 r5, 63
    stxdw [r10+SHIFT], r5
    ldxdw r0, [r3+0]
    mov64 r1, r0
    lsh64 r1, r5
    stxdw [r10+LOW_LIMB], r1
    rsh64 r0, 1
    rsh64 r0, r4
    lsh64 r9, r5
    or64 r9, r0
    mov64 r6, r7
    rsh64 r6, 1
    rsh64 r6, r4
    lsh64 r7, r5
    ldxdw r0, [r8-8]
    rsh64 r0, 1
    rsh64 r0, r4
    or64 r7, r0
.limb:
    .repeats QUOTIENT_LIMBS - 1
    sub64 r8, 8
    jeq r6, r9, .largest
    mov64 r1, r7
    div64 r1, r9
    jeq r6, 0, .guessed
    mov64 r0, r6
    mov64 r2, r7
    rsh64 r2, 32
    mov32 r6, r7
    mov64 r3, r9
    call divide_scaled_words
    mov64 r6, 0
.guessed:
    mov64 r0, r1                    ; the guess: never too small, and at most 2 too large
    mul64 r0, r9
    sub64 r7, r0
.multiply:
    ldxdw r2, [r10+TO_QUOTIENT]
    add64 r2, r8
    stxdw [r2+0], r1
    mov64 r3, r10
    add64 r3, LOW_LIMB
    call multiply_limbs
    ldxdw r3, [r8+0]                ; the product is now taken from r6, r7 and r3
    ldxdw r2, [r10+SHIFT]
    lsh64 r3, r2
    ldxdw r0, [r10+START]
    jeq r8, r0, .subtract
    xor64 r2, 63
    ldxdw r0, [r8-8]
    rsh64 r0, 1
    rsh64 r0, r2
    or64 r3, r0
.subtract:
    jge r3, r4, .high
    add64 r5, 1
.high:
    sub64 r3, r4
    mov64 r0, r7
    sub64 r7, r5
    jge r0, r5, .next
    jne r6, 0, .next
    ldxdw r0, [r10+LOW_LIMB]
.add_back:
    .repeats 1
    sub64 r1, 1
    mov64 r6, r7
    add64 r7, r9
    add64 r3, r0
    jge r3, r0, .added
    add64 r7, 1
.added:
    jgt r7, r6, .add_back           ; without a carry, it is still negative
    ldxdw r2, [r10+TO_QUOTIENT]
    add64 r2, r8
    stxdw [r2+0], r1
.next:
    mov64 r6, r7
    mov64 r7, r3
    ldxdw r0, [r10+START]
    jgt r8, r0, .limb
    ldxdw r1, [r10+REMAINDER_AT]
    ldxdw r2, [r10+SHIFT]
    mov64 r0, r6
    rsh64 r0, r2
    stxdw [r1+8], r0
    rsh64 r7, r2
    xor64 r2, 63
    lsh64 r6, 1
    lsh64 r6, r2
    or64 r7, r6
    stxdw [r1+0], r7
    exit
.largest:
    mov64 r1, -1
    mov64 r6, 0
    add64 r7, r9
    jge r7, r9, .multiply
    mov64 r6, 1
    ja .multiply
