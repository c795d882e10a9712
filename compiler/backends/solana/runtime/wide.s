; Products and powers of little-endian integers. Sizes are in bytes, and multiples of 8.
; sBPF has no high multiplication, so products work on 32-bit digits.

; r1 = product (2 * size, apart from the factors), r2 and r3 = factors, r4 = size
wide_multiply:
    mov64 r5, r1
    add64 r5, r4
    add64 r5, r4
.clear:
    .repeats SIZE / 8 - 1
    sub64 r5, 16
    stdw [r5+0], 0
    stdw [r5+8], 0
    jgt r5, r1, .clear
    mov64 r9, r2
    add64 r9, r4                    ; the end of the left factor
    add64 r4, r3                    ; the end of the right factor, less its leading zeros
.trim:
    .repeats ZERO_LIMBS
    ldxdw r0, [r4-8]
    jne r0, 0, .row
    sub64 r4, 8
    jgt r4, r3, .trim
    exit
.row:
    .repeats SIZE / 4 - 1
    ldxw r6, [r2+0]
    jeq r6, 0, .next_row
    mov64 r7, r3
    mov64 r8, r1
    mov64 r5, 0                     ; carry
.limb:
    .repeats LIMBS - 1
    ldxw r0, [r7+0]
    mul64 r0, r6
    add64 r5, r0
    ldxw r0, [r8+0]
    add64 r5, r0
    stxw [r8+0], r5
    rsh64 r5, 32
    ldxw r0, [r7+4]
    mul64 r0, r6
    add64 r5, r0
    ldxw r0, [r8+4]
    add64 r5, r0
    stxw [r8+4], r5
    rsh64 r5, 32
    add64 r7, 8
    add64 r8, 8
    jlt r7, r4, .limb
    stxw [r8+0], r5
.next_row:
    add64 r1, 4
    add64 r2, 4
    jlt r2, r9, .row
    exit

; Multiplies in place, or fails with Overflow. r1 = value, r2 = factor, r3 = size
wide_multiply_into:
    mov64 r6, r1
    mov64 r7, r3
    mov64 r4, r3
    mov64 r3, r1
    mov64 r8, r10
    add64 r8, -64
    mov64 r1, r8
    call wide_multiply
    mov64 r9, r8
    add64 r9, r7
    add64 r7, r6
.limb:
    .repeats SIZE / 8 - 1
    ldxdw r0, [r9+0]
    jne r0, 0, .overflow
    ldxdw r1, [r8+0]
    stxdw [r6+0], r1
    add64 r6, 8
    add64 r8, 8
    add64 r9, 8
    jlt r6, r7, .limb
    exit
.overflow:
    mov64 r0, OVERFLOW
    exit

; r1 = result (holding 1), r2 = base (a copy, which is used up), r3 = exponent, r4 = size
wide_power:
    mov64 r6, r1
    mov64 r7, r2
    mov64 r8, r3
    mov64 r9, r4
    jle r8, 256, .bit
    mov64 r8, 256                   ; 0 and 1 give the same from here on, and all else overflows
.bit:
    .repeats EXPONENT_BITS - 1
    mov64 r0, r8
    and64 r0, 1
    jeq r0, 0, .square
    mov64 r1, r6
    mov64 r2, r7
    mov64 r3, r9
    call wide_multiply_into
    jne r0, 0, .done
.square:
    rsh64 r8, 1
    jeq r8, 0, .done
    mov64 r1, r7
    mov64 r2, r7
    mov64 r3, r9
    call wide_multiply_into
    jeq r0, 0, .bit
.done:
    exit

; r1 = base, r2 = exponent, r3 = the type's largest value. Returns the power in r1.
word_power:
    mov64 r4, r1
    mov64 r1, 1
    mov64 r0, 0
    jeq r2, 0, .done
    mov64 r1, r4
    jle r4, 1, .done
    mov64 r1, 1
.bit:
    .repeats 6
    mov64 r5, r3
    div64 r5, r4                    ; the most that the base may still be multiplied by
    mov64 r6, r2
    and64 r6, 1
    jeq r6, 0, .square
    jgt r1, r5, .overflow
    mul64 r1, r4
.square:
    rsh64 r2, 1
    jeq r2, 0, .done
    jgt r4, r5, .overflow
    mul64 r4, r4
    ja .bit
.overflow:
    mov64 r0, OVERFLOW
.done:
    exit
