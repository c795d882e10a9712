; Map entries. An entry's data starts with its header: the map's discriminator, then the keys. Only
; this program writes to accounts that it owns, and it creates them at the header's canonical PDA, so
; owner and header identify an entry. The PDA is derived only to prove an entry absent.

.equ ADDRESS, -32
.equ ANSWER, -40
.equ SEEDS, -336                    ; 16 seeds, and then room for a hash and the slice that it reads

; Cuts a header into seeds, or hashes it if it is too long for that. Returns how many.
; r1 = header, r2 = its size, r3 = seeds
entry_seeds:
    jle r2, MAX_SEED_BYTES, .cut
.long:
    mov64 r6, r3
    stxdw [r6+0], r1
    stxdw [r6+8], r2
    mov64 r1, r6
    mov64 r2, 1
    add64 r3, 256
    call sol_sha256
    mov64 r3, r6
    mov64 r1, r6
    add64 r1, 256
    mov64 r2, 32
.cut:
    mov64 r4, r1
    mov64 r1, 1
.seed:
    .repeats SIZE / 32
    stxdw [r3+0], r4
    stxdw [r3+8], r2
    jle r2, 32, .done
    stdw [r3+8], 32
    add64 r1, 1
    add64 r3, 16
    add64 r4, 32
    sub64 r2, 32
    ja .seed
.done:
    exit

; Finds the canonical PDA, and returns its bump. That is the first hash that is no point of the curve, as
; in `sol_try_find_program_address`, which charges over four times as much for a try.
; r1 = the seeds, joined, r2 = their size, r3 = where to put the address, r4 = the program's id
.equ ENDING, -56                    ; the bump, the program's id and "ProgramDerivedAddress"
.equ SLICES, -88
derive_address:
    mov64 r6, r3
    stxdw [r10+SLICES], r1
    stxdw [r10+SLICES+8], r2
    mov64 r1, r10
    add64 r1, ENDING
    stxdw [r10+SLICES+16], r1
    stdw [r10+SLICES+24], PDA_ENDING_BYTES
    ldxdw r0, [r4+0]
    stxdw [r10+ENDING+1], r0
    ldxdw r0, [r4+8]
    stxdw [r10+ENDING+9], r0
    ldxdw r0, [r4+16]
    stxdw [r10+ENDING+17], r0
    ldxdw r0, [r4+24]
    stxdw [r10+ENDING+25], r0
    stw [r10+ENDING+33], 0x676F7250
    stw [r10+ENDING+37], 0x446D6172
    stw [r10+ENDING+41], 0x76697265
    stw [r10+ENDING+45], 0x64416465
    stw [r10+ENDING+49], 0x73657264
    stb [r10+ENDING+53], 0x73
    mov64 r7, 256
.try:
    .repeats RETRIES
    sub64 r7, 1
    stxb [r10+ENDING], r7
    mov64 r1, r10
    add64 r1, SLICES
    mov64 r2, 2
    mov64 r3, r6
    call sol_sha256
    mov64 r1, 0                     ; Curve25519 in Edwards form
    mov64 r2, r6
    call sol_curve_validate_point
    jeq r0, 0, .try
    mov64 r1, r7
    exit

; Returns an entry's account, which is empty if the entry is absent.
; r1 = header, r2 = its size, r3 = 1 if the account must be writable
find_entry:
    mov64 r6, r1
    mov64 r7, r2
    mov64 r8, r3
    call list_accounts
    jne r0, 0, .done
    mov64 r9, r1
.account:
    .repeats SCANNED
    add64 r9, 8                     ; the first account is the state
    ldxdw r1, [r9+0]
    jeq r1, 0, .absent
    ldxdw r0, [r1+DATA_LENGTH]
    jle r0, r7, .account
.with_data:
    add64 r1, r7
    ldxdw r0, [r1+DATA-8]           ; the header's last word tells most entries apart
    mov64 r2, r6
    add64 r2, r7
    ldxdw r2, [r2-8]
    jne r0, r2, .account
    sub64 r1, r7
    ldxdw r0, [r1+DATA]
    ldxdw r2, [r6+0]
    jne r0, r2, .account
.same_map:
    jle r7, 16, .same_header        ; those two words are all of it
.compare:
    add64 r1, DATA
    mov64 r2, r6
    mov64 r3, r7
    mov64 r4, r10
    add64 r4, ANSWER
    call sol_memcmp_
    ldxw r0, [r10+ANSWER]
    jne r0, 0, .account
.same_header:
    ldxdw r1, [r9+0]
    add64 r1, OWNER
    lddw r2, INPUT + FIRST_ACCOUNT + OWNER
    call keys_differ
    jne r0, 0, .account
    ldxdw r1, [r9+0]
    ldxb r2, [r1+IS_WRITABLE]
    jge r2, r8, .done
    add64 r1, KEY
    mov64 r2, r8
    call ask_for_account
    exit
.absent:
    mov64 r1, r6
    mov64 r2, r7
    jle r2, MAX_SEED_BYTES, .derive
.long:
    mov64 r3, r10
    add64 r3, SEEDS
    call entry_seeds
    ldxdw r1, [r10+SEEDS]
    mov64 r2, 32
.derive:
    mov64 r3, r10
    add64 r3, ADDRESS
    lddw r4, INPUT + FIRST_ACCOUNT + OWNER
    call derive_address
    mov64 r9, r1
    mov64 r1, r10
    add64 r1, ADDRESS
    mov64 r2, r8
    call require_account
    jne r0, 0, .done
    stxb [r1+BUMP], r9
    ldxdw r2, [r1+DATA_LENGTH]
    jeq r2, 0, .done
    mov64 r0, WRONG_ACCOUNT
.done:
    exit

; r1 = header, r2 = its size, r3 = the empty account that find_entry returned, r4 = the entry's size
create_entry:
    stxdw [r10+ADDRESS], r1
    mov64 r7, r2
    mov64 r6, r3
    mov64 r8, r4
    mov64 r3, r10
    add64 r3, SEEDS
    call entry_seeds
    mov64 r9, r1
    lsh64 r1, 4
    add64 r1, r10
    mov64 r0, r6
    add64 r0, BUMP
    stxdw [r1+SEEDS], r0
    stdw [r1+SEEDS+8], 1
    call find_payer
    jne r0, 0, .done
    mov64 r5, r1
    lddw r2, GLOBALS
    ldxdw r3, [r2+SPONSOR]
    jeq r3, 0, .sponsored
    mov64 r1, r3
    mov64 r0, WRONG_ACCOUNT         ; a sysvar or a program could not be refunded, which would block `del`
    ldxb r3, [r1+IS_WRITABLE]
    jeq r3, 0, .done
    ldxdw r3, [r1+DATA_LENGTH]
    jne r3, 0, .done
.sponsored:
    stxdw [r10+ANSWER], r1
    ldxdw r3, [r2+LOGGED]
    ldxdw r0, [r6+LAMPORTS]
    jeq r0, 0, .counted
    add64 r3, SYSTEM_CALL_LOG_BYTES
.counted:
    add64 r3, SYSTEM_CALL_LOG_BYTES
    stxdw [r2+LOGGED], r3
    mov64 r1, r6
    mov64 r2, r10
    add64 r2, SEEDS
    mov64 r3, r9
    add64 r3, 1
    lddw r9, INPUT + FIRST_ACCOUNT + OWNER
    call create_account
    mov64 r1, r6
    add64 r1, DATA
    ldxdw r2, [r10+ADDRESS]
    mov64 r3, r7
    call sol_memcpy_
    mov64 r1, r6
    add64 r1, r8
    add64 r1, DATA - PAYER_BYTES
    ldxdw r2, [r10+ANSWER]
    add64 r2, KEY
    mov64 r3, PAYER_BYTES
    .size PAYER_BYTES
    call sol_memcpy_
.done:
    exit

; Closes the entries that `del` marked, and refunds their rent. It runs last, because the runtime
; refuses a call to another program while moved lamports are unaccounted for.
; The mark is 1 on an entry that names no payer, and its rent goes to whoever deletes it.
close_deleted:
    call list_accounts
    jne r0, 0, .done
    mov64 r6, r1
.entry:
    .repeats DELETIONS
    mov64 r0, 0
.account:
    .repeats ACCOUNTS - 1
    add64 r6, 8
    ldxdw r7, [r6+0]
    jeq r7, 0, .done
    ldxb r4, [r7+DELETED]
    jeq r4, 0, .account
.marked:
    stb [r7+DELETED], 0
    ldxdw r1, [r7+DATA_LENGTH]
    add64 r1, r7
    add64 r1, DATA - PAYER_BYTES
    jne r4, 1, .refund
    call find_sponsor
    add64 r1, KEY
.refund:
    mov64 r2, 1
    call require_account
    jne r0, 0, .done
    ldxdw r4, [r7+LAMPORTS]
    stdw [r7+LAMPORTS], 0
    ldxdw r5, [r1+LAMPORTS]
    add64 r5, r4
    stxdw [r1+LAMPORTS], r5
    stdw [r7+DATA_LENGTH], 0
    stdw [r7+OWNER], 0
    stdw [r7+OWNER+8], 0
    stdw [r7+OWNER+16], 0
    stdw [r7+OWNER+24], 0
    ja .entry
.done:
    exit
