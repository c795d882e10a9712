; Division of little-endian integers in memory, on 32-bit digits. Sizes are in bytes, and multiples of 8.

; Knuth's algorithm D.
; r1 = quotient (dividend's size) followed by remainder (divisor's size), apart from the operands
; r2 = dividend, r3 = divisor (not zero), r4 = dividend's size (at most 64), r5 = divisor's size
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
    .repeats SIZE / 4 - 1
    sub64 r6, 8
    stdw [r6+0], 0
    jgt r6, r1, .clear
    add64 r5, r3
.trim_divisor:
    .repeats SIZE / 4 - 1
    sub64 r5, 4
    ldxw r6, [r5+0]                 ; ends as the divisor's top digit
    jeq r6, 0, .trim_divisor
    sub64 r5, r3                    ; ends as that digit's offset
    add64 r4, r2
    mov64 r7, r2
    add64 r7, r5
.trim_dividend:
    .repeats SIZE / 4 - 1
    sub64 r4, 4
    ldxw r0, [r4+0]
    jne r0, 0, .trimmed
    jgt r4, r7, .trim_dividend
.trimmed:
    sub64 r4, r2                    ; the offset of the dividend's top digit, and no less than r5
    jne r5, 0, .long
    add64 r1, r4
    add64 r4, r2
    mov64 r7, 0
.short:
    .repeats SIZE / 4 - 1
    lsh64 r7, 32
    ldxw r0, [r4+0]
    or64 r7, r0
    mov64 r0, r7
    div64 r0, r6
    stxw [r1+0], r0
    mod64 r7, r6
    sub64 r1, 4
    sub64 r4, 4
    jge r4, r2, .short
    ldxdw r1, [r10+REMAINDER_AT]
    stxw [r1+0], r7
    exit
.long:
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
    sub64 r8, r9
    add64 r8, r10                   ; r8 + DIVIDEND is the window that yields the next digit
    add64 r9, r10                   ; r9 + DIVISOR is the divisor's top digit
.digit:
    .repeats SIZE / 4 - 2
    mov64 r1, r8
    add64 r1, r9
    sub64 r1, r10
    ldxdw r7, [r1+DIVIDEND]         ; the window's top two digits
    ldxw r0, [r9+DIVISOR]
    div64 r7, r0                    ; the guess: never too small, and at most 2 too large
    mov32 r0, -1
    jle r7, r0, .guessed
    mov64 r7, r0
.guessed:
    mov64 r1, r8
    mov64 r2, r10
    mov64 r5, 0                     ; the signed carry
.subtract:
    .repeats SIZE / 16              ; on average: the longer the divisor, the fewer digits there are
    ldxw r3, [r2+DIVISOR]
    mul64 r3, r7
    ldxw r0, [r1+DIVIDEND]
    add64 r5, r0
    mov32 r0, r3
    sub64 r5, r0
    stxw [r1+DIVIDEND], r5
    arsh64 r5, 32
    rsh64 r3, 32
    sub64 r5, r3
    add64 r1, 4
    add64 r2, 4
    jle r2, r9, .subtract
    ldxw r6, [r1+DIVIDEND]
    add64 r6, r5                    ; the top digit: zero, or negative if the guess was too large
    jeq r6, 0, .settled
.correct:
    .repeats 1
    sub64 r7, 1
    mov64 r1, r8
    mov64 r2, r10
    mov64 r5, 0
.add_back:
    .repeats SIZE / 16
    ldxw r0, [r2+DIVISOR]
    add64 r5, r0
    ldxw r0, [r1+DIVIDEND]
    add64 r5, r0
    stxw [r1+DIVIDEND], r5
    rsh64 r5, 32
    add64 r1, 4
    add64 r2, 4
    jle r2, r9, .add_back
    add64 r6, r5
    jne r6, 0, .correct
.settled:
    ldxdw r1, [r10+QUOTIENT_AT]
    stxw [r1+0], r7
    sub64 r1, 4
    stxdw [r10+QUOTIENT_AT], r1
    sub64 r8, 4
    jge r8, r10, .digit
    ldxdw r1, [r10+REMAINDER_AT]
    add64 r1, r9
    sub64 r1, r10
    ldxdw r6, [r10+SCALE]
    mov64 r7, 0
.unscale:
    .repeats SIZE / 4 - 1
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

; r1 = result (one digit longer), r2 = value, r3 = a one-digit factor, r4 = offset of the value's top digit
wide_scale:
    add64 r4, r2
    mov64 r5, 0
.digit:
    .repeats SIZE / 4 - 1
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
