; Division of little-endian integers in memory, on 32-bit digits. Sizes are in bytes, and multiples of 8.

; Knuth's algorithm D, but that a guess that proves too large is not mended at once. It leaves a debt of
; at most one in the divisor's top digit, so the next digit is -1 or -2, and adding the divisor takes the
; place of that digit's subtraction. The cost then hardly depends on anything but the operands' lengths.
; r1 = quotient (dividend's size) followed by remainder (divisor's size), apart from the operands
; r2 = dividend, r3 = divisor (at least 2^128), r4 = dividend's size (at most 64), r5 = divisor's size
.equ DIVIDEND, -80                  ; both are copied here, scaled so that the divisor's top bit is set
.equ DIVISOR, -120
.equ REMAINDER_AT, -128
.equ SCALE, -136
.equ QUOTIENT_AT, -144
wide_divide:
    mov64 r6, r1
    add64 r6, r4
    stxdw [r10+REMAINDER_AT], r6
    add64 r6, r5
.clear:
    .repeats RESULT_BYTES / 8 - 1
    sub64 r6, 8
    stdw [r6+0], 0
    jgt r6, r1, .clear
    add64 r5, r3
.trim_divisor:
    .repeats DIVISOR_ZEROS
    sub64 r5, 4
    ldxw r6, [r5+0]                 ; ends as the divisor's top digit
    jeq r6, 0, .trim_divisor
    sub64 r5, r3                    ; ends as that digit's offset
    add64 r4, r2
    mov64 r7, r2
    add64 r7, r5
.trim_dividend:
    .repeats DIVIDEND_ZEROS
    sub64 r4, 4
    ldxw r0, [r4+0]
    jne r0, 0, .trimmed
    jgt r4, r7, .trim_dividend
.trimmed:
    sub64 r4, r2                    ; the offset of the dividend's top digit, and no less than r5
    add64 r1, r4
    sub64 r1, r5
    stxdw [r10+QUOTIENT_AT], r1
    mov64 r8, r4
    mov64 r9, r5
    mov64 r7, 1
    lsh64 r7, 32
    add64 r6, 1
    div64 r7, r6
    stxdw [r10+SCALE], r7
    mov64 r6, r3
    mov64 r1, r10
    add64 r1, DIVIDEND
    mov64 r3, r7
    call wide_scale
    mov64 r1, r10
    add64 r1, DIVISOR
    mov64 r2, r6
    mov64 r3, r7
    mov64 r4, r9
    call wide_scale
    mov64 r1, r8
    add64 r1, r10                   ; r1 + DIVIDEND - 8 is the window's second digit
    add64 r1, 8
    ldxdw r3, [r10+QUOTIENT_AT]
    lddw r4, 0xFFFFFFFE00000001     ; with this, r5 is 2^32 - 1 less the borrow, and never negative
    sub64 r8, r9
    add64 r8, r10                   ; r8 + DIVIDEND is the window that yields the next digit
    add64 r9, r10                   ; r9 + DIVISOR is the divisor's top digit
    mov64 r6, 0                     ; -1 while what is left of the dividend is negative
.digit:
    .repeats QUOTIENT_DIGITS - 1
    ldxw r0, [r9+DIVISOR]
    mov32 r5, -1
    jne r6, 0, .repay
    ldxdw r2, [r1+DIVIDEND-8]       ; the window's top two digits
    mov64 r7, r2
    div64 r7, r0                    ; the guess: never too small, and at most 2 too large
    jle r7, r5, .estimated
    mov64 r7, r5
.estimated:
    mul64 r0, r7
    sub64 r2, r0
    jgt r2, r5, .guessed
    lsh64 r2, 32                    ; one more digit of each leaves it at most 1 too large
    ldxw r0, [r1+DIVIDEND-12]
    or64 r2, r0
    ldxw r0, [r9+DIVISOR-4]
    mul64 r0, r7
    jle r0, r2, .guessed
    sub64 r7, 1
    sub64 r0, r2
    ldxdw r2, [r9+DIVISOR-4]
    jle r0, r2, .guessed
    sub64 r7, 1
.guessed:
    mov64 r1, r8
    mov64 r2, r10
.subtract:
    .repeats DIVISOR_DIGITS - 1
    ldxw r0, [r2+DIVISOR]
    mul64 r0, r7
    sub64 r5, r0
    ldxw r0, [r1+DIVIDEND]
    add64 r5, r0
    add64 r5, r4
    stxw [r1+DIVIDEND], r5
    rsh64 r5, 32
    add64 r1, 4
    add64 r2, 4
    jle r2, r9, .subtract
    ldxw r6, [r1+DIVIDEND]
    add64 r6, r5
    or64 r6, -2                     ; -2 if the guess was too large, and otherwise -1
.settled:
    add64 r6, 1
    add64 r7, r6
    stxw [r3+0], r7
    sub64 r3, 4
    sub64 r8, 4
    jge r8, r10, .digit
    jeq r6, 0, .exact
    mov64 r1, r10
    mov64 r2, r10
    mov64 r7, -1
    call wide_add_back
.exact:
    ldxdw r1, [r10+REMAINDER_AT]
    add64 r1, r9
    sub64 r1, r10
    ldxdw r6, [r10+SCALE]
    mov64 r7, 0
.unscale:
    .repeats DIVISOR_DIGITS - 1
    lsh64 r7, 32
    ldxw r0, [r9+DIVIDEND]
    or64 r7, r0
    mov64 r0, r7
    div64 r0, r6
    stxw [r1+0], r0
    mod64 r7, r6
    sub64 r1, 4
    sub64 r9, 4
    jge r9, r10, .unscale
    exit
.repay:
    ldxw r1, [r1+DIVIDEND-8]
    add64 r0, r1
    mov64 r7, -1
    jge r0, r5, .add_back
    mov64 r7, -2
.add_back:
    mov64 r1, r8
    mov64 r2, r10
    call wide_add_back
    mov64 r6, r5
    sub64 r6, 2
    ja .settled

; `.subtract` for a negative digit, with the same registers. Leaves the carry in r5.
wide_add_back:
    mov64 r5, 0
.digit:
    .repeats DIVISOR_DIGITS - 1
    ldxw r0, [r2+DIVISOR]
    mul64 r0, r7
    sub64 r5, r0
    ldxw r0, [r1+DIVIDEND]
    add64 r5, r0
    stxw [r1+DIVIDEND], r5
    rsh64 r5, 32
    add64 r1, 4
    add64 r2, 4
    jle r2, r9, .digit
    exit

; r1 = result (one digit longer), r2 = value, r3 = a one-digit factor, r4 = offset of the value's top digit
wide_scale:
    add64 r4, r2
    mov64 r5, 0
.digit:
    .repeats MEAN_DIGITS - 1        ; of the two operands
    ldxw r0, [r2+0]
    mul64 r0, r3
    add64 r5, r0
    stxw [r1+0], r5
    rsh64 r5, 32
    add64 r1, 4
    add64 r2, 4
    jle r2, r4, .digit
    stxw [r1+0], r5
    exit
