; The start of a migration, which only the program's upgrade authority may ask for.

; Grows the state at the caller's expense. The dispatcher has checked all of it but its size.
; r1 = its size under the version before, r2 = under this one
.equ ADDRESS, -32
.equ AUTHORITY, DATA + 12           ; in the program's data account: whether there is one, and its key
begin_migration:
    mov64 r8, r1
    mov64 r9, r2
    call list_accounts
    jne r0, 0, .done
    ldxdw r6, [r1+0]
    ldxdw r7, [r1+8]
    jeq r7, 0, .not_deployer
    ldxb r0, [r7+IS_SIGNER]
    jeq r0, 0, .not_deployer
    mov64 r1, r6
    add64 r1, OWNER
    mov64 r2, 32
    mov64 r3, r10
    add64 r3, ADDRESS
    lddw r4, upgradeable_loader
    .size 32
    call derive_address
    mov64 r1, r10
    add64 r1, ADDRESS
    mov64 r2, 0
    call require_account
    jne r0, 0, .done
    ldxdw r0, [r1+DATA_LENGTH]
    jeq r0, 0, .not_deployer
    ldxb r0, [r1+AUTHORITY]
    jeq r0, 0, .not_deployer
    add64 r1, AUTHORITY + 1
    mov64 r2, r7
    add64 r2, KEY
    call keys_differ
    jne r0, 0, .not_deployer
    ldxdw r1, [r6+DATA_LENGTH]
    jne r1, r8, .other_version
    jeq r8, r9, .done
    mov64 r1, r9
    call rent_exempt_minimum
    ldxdw r0, [r6+LAMPORTS]
    jge r0, r1, .funded
    mov64 r3, r1
    sub64 r3, r0
    mov64 r1, r7
    mov64 r2, r6
    mov64 r5, 0
    call move_lamports
.funded:
    stxdw [r6+DATA_LENGTH], r9
    mov64 r1, r6                    ; where accounts are mapped in place, only a write makes the room readable
    add64 r1, DATA
    add64 r1, r8
    mov64 r2, 0
    mov64 r3, r9
    sub64 r3, r8
    .size MAX_ACCOUNT_BYTES
    call sol_memset_
.done:
    exit
.not_deployer:
    mov64 r0, NOT_DEPLOYER
    exit
.other_version:
    mov64 r0, WRONG_CODE_VERSION
    exit
