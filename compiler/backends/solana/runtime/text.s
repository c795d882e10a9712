; Strings and bytes of a length that is known only at run time.

; Fails unless the bytes are UTF-8: no overlong form, no surrogate, nothing past U+10FFFF.
; r1 = bytes, r2 = length, r3 = the failure's code
check_utf8:
    add64 r2, r1
    mov64 r4, 0                     ; continuation bytes still owed
.byte:
    .repeats SIZE
    jge r1, r2, .end
    ldxb r0, [r1+0]
    add64 r1, 1
    jne r4, 0, .continuation
.one:
    jlt r0, 0x80, .byte
.two:
    jlt r0, 0xC2, .invalid
    mov64 r5, 0x80                  ; the range of the next byte
    mov64 r6, 0xBF
    mov64 r4, 1
    jlt r0, 0xE0, .byte
.three:
    jge r0, 0xF0, .four
    mov64 r4, 2
    jeq r0, 0xED, .below_surrogates
    jne r0, 0xE0, .byte
    mov64 r5, 0xA0
    ja .byte
.below_surrogates:
    mov64 r6, 0x9F
    ja .byte
.four:
    mov64 r4, 3
    jeq r0, 0xF0, .above_three
    jlt r0, 0xF4, .byte
    jgt r0, 0xF4, .invalid
    mov64 r6, 0x8F
    ja .byte
.above_three:
    mov64 r5, 0x90
    ja .byte
.continuation:
    jlt r0, r5, .invalid
    jgt r0, r6, .invalid
    mov64 r5, 0x80
    mov64 r6, 0xBF
    sub64 r4, 1
    ja .byte
.end:
    mov64 r0, 0
    jeq r4, 0, .done
.invalid:
    mov64 r0, r3
.done:
    exit

; Reads a big-endian number, or fails with Overflow. r1 = a u256 that is zero, r2 = bytes, r3 = length
read_big_endian:
    mov64 r4, r1
    add64 r4, 32
    add64 r3, r2
.byte:
    .repeats SIZE
    mov64 r0, 0
    jeq r3, r2, .done
    sub64 r3, 1
    ldxb r0, [r3+0]
    jeq r1, r4, .excess
    stxb [r1+0], r0
    add64 r1, 1
    ja .byte
.excess:
    jeq r0, 0, .byte
    mov64 r0, OVERFLOW
.done:
    exit
