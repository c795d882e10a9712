; Filling an asset's record in the initialiser: with somebody else's mint, or with a new one.

.equ MINT_BYTES, 82
.equ IS_INITIALIZED, DATA + 45
.equ KIND_AT, 165                   ; of an account with extensions, which follow it
.equ MULTISIG_BYTES, 355

; A bit for each type of Token-2022's extensions under which only the contract can lower its vault's balance,
; and a transfer runs nobody's code. Any other is refused: a close authority (3), which can put another mint
; at this address, no transfers (9), a permanent delegate (12), a hook (14), and those yet to come.
.equ FEES, 0x2 + 0x10000
.equ CONFIDENTIAL_TRANSFERS, 0x10
.equ FREEZING, 0x40 + 0x4000000     ; frozen by default, and pausable
.equ DISPLAYED_AMOUNTS, 0x400 + 0x2000000
.equ METADATA_AND_GROUPS, 0xFC0000
.equ HARMLESS, FEES + CONFIDENTIAL_TRANSFERS + FREEZING + DISPLAYED_AMOUNTS + METADATA_AND_GROUPS

; Returns the bump of the mint that this program issues. r1 = where to put its address
derive_mint:
    mov64 r3, r1
    lddw r1, mint_label
    mov64 r2, TAG_BYTES
    lddw r4, INPUT + FIRST_ACCOUNT + OWNER
    .size TAG_BYTES
    call derive_address
    exit

; r1 = a record that has its mint
.equ ADDRESS, -32
bind_mint:
    mov64 r6, r1
    mov64 r7, r1
    add64 r7, ASSET_MINT
    mov64 r8, r10
    add64 r8, ADDRESS
    mov64 r1, r8
    call derive_mint
    mov64 r1, r7
    mov64 r2, r8
    call keys_differ
    jeq r0, 0, .refuse              ; two assets would share one vault
    mov64 r1, r7
    mov64 r2, 0
    call require_account
    jne r0, 0, .done
    mov64 r7, r1
    mov64 r1, r6
    mov64 r2, r7
    add64 r2, OWNER
    mov64 r3, 32
    .size 32
    call sol_memcpy_
    mov64 r1, r6
    lddw r2, token_program
    call keys_differ
    jeq r0, 0, .owned
    mov64 r1, r6
    lddw r2, token_2022_program
    call keys_differ
    jne r0, 0, .refuse
.owned:
    mov64 r1, r7
    call check_mint
    jne r0, 0, .done
    mov64 r1, r6
    call open_vault
.done:
    exit
.refuse:
    mov64 r0, BAD_INPUT
    exit

; r1 = an account of a token program
check_mint:
    ldxdw r2, [r1+DATA_LENGTH]
    jeq r2, MINT_BYTES, .mint
    jle r2, KIND_AT, .refuse
    jeq r2, MULTISIG_BYTES, .refuse
    ldxb r0, [r1+DATA+KIND_AT]
    jne r0, 1, .refuse
.mint:
    ldxb r0, [r1+IS_INITIALIZED]
    jne r0, 1, .refuse
    add64 r2, r1
    add64 r1, KIND_AT + 1
.extension:
    .repeats 32                     ; no type comes twice
    add64 r1, 4                     ; past its type and its length
    jgt r1, r2, .accept
    ldxh r3, [r1+DATA-4]
    jeq r3, 0, .accept
    ldxh r0, [r1+DATA-2]
    add64 r1, r0
    jge r3, 32, .unsafe
    mov64 r0, HARMLESS
    rsh64 r0, r3
    and64 r0, 1
    jne r0, 0, .extension
.unsafe:
    lddw r1, unsafe_extension
    mov64 r2, 58
    call sol_log_
.refuse:
    mov64 r0, BAD_INPUT
    exit
.accept:
    mov64 r0, 0
    exit
unsafe_extension:
    .ascii "BadInput: the mint has an extension that is unsafe to hold"

; Creates an SPL Token mint, with the state as its authority and nobody who can freeze.
; r1 = record, r2 = decimals
.equ SEED, -16                      ; the label and the bump
.equ SEEDS, -32
.equ META, -48
.equ REQUEST, -88                   ; InitializeMint2
create_mint:
    mov64 r6, r1
    stb [r10+REQUEST], 20
    stxb [r10+REQUEST+1], r2
    stb [r10+REQUEST+34], 0
    lddw r9, token_program
    mov64 r2, r9
    mov64 r3, 32
    .size 32
    call sol_memcpy_
    mov64 r1, r10
    add64 r1, REQUEST + 2
    lddw r2, INPUT + FIRST_ACCOUNT + KEY
    mov64 r3, 32
    .size 32
    call sol_memcpy_
    mov64 r1, r6
    add64 r1, ASSET_MINT
    stxdw [r10+META], r1
    sth [r10+META+8], 1
    call derive_mint
    stxb [r10+SEED+TAG_BYTES], r1
    lddw r0, mint_label
    ldxdw r0, [r0+0]
    stxdw [r10+SEED], r0
    ldxdw r1, [r10+META]
    mov64 r2, 1
    call require_account
    jne r0, 0, .done
    mov64 r7, r1
    mov64 r1, SYSTEM_CALL_LOG_BYTES + SYSTEM_CALL_LOG_BYTES
    call count_logged
    ldxdw r5, [r2+ACCOUNT_TABLE+8]  ; the deployer pays
    mov64 r1, r7
    mov64 r2, r10
    add64 r2, SEED
    stxdw [r10+SEEDS], r2
    stdw [r10+SEEDS+8], TAG_BYTES + 1
    add64 r2, SEEDS - SEED
    mov64 r3, 1
    mov64 r8, MINT_BYTES
    call create_account
    mov64 r1, r6
    mov64 r2, r10
    add64 r2, REQUEST
    mov64 r3, 35
    mov64 r4, r10
    add64 r4, META
    mov64 r5, 1
    call call_program
    jne r0, 0, .done
    mov64 r1, r6
    call open_vault
.done:
    exit

; The vault is the state's holding, so a wallet that sends to the contract's address finds it. r1 = record
open_vault:
    mov64 r6, r1
    lddw r2, INPUT + FIRST_ACCOUNT + KEY
    call open_holding
    jne r0, 0, .done
    mov64 r2, r1
    mov64 r1, r6
    add64 r1, ASSET_VAULT
    mov64 r3, 32
    .size 32
    call sol_memcpy_
.done:
    exit
