; Moving tokens. An asset goes by its record in the state: its program, its mint and the contract's vault.
; A holding is an associated token account. No other is ever used, so whoever sends the transaction
; cannot choose where tokens go.

.equ HOLDER, DATA + 32
.equ BALANCE, DATA + 64
.equ DECIMALS, DATA + 44
.equ READ, 0
.equ WRITE, 1
.equ SIGN, 0x100
.equ PASSED, DESCRIPTION_BYTES + MAX_ACCOUNT_BYTES

; Calls a program, and signs for the state where a meta says so.
; r1 = the program's id, r2 = data, r3 = its size, r4 = metas, r5 = how many
.equ INSTRUCTION, -40
.equ SIGNER, -72                    ; the list of signers, and then the state's one seed
.equ INFOS, -408                    ; room for six
call_program:
    stxdw [r10+INSTRUCTION], r1
    stxdw [r10+INSTRUCTION+8], r4
    stxdw [r10+INSTRUCTION+16], r5
    stxdw [r10+INSTRUCTION+24], r2
    stxdw [r10+INSTRUCTION+32], r3
    mov64 r6, r4
    mov64 r7, r5
    mov64 r8, r10
    add64 r8, INFOS
    mov64 r2, READ
    call require_account
    jne r0, 0, .done
.meta:
    .repeats 5
    ldxdw r1, [r6+0]
    ldxb r2, [r6+8]
    call require_account
    jne r0, 0, .done
    ldxh r9, [r6+8]
    mov64 r3, r1
    mov64 r1, r8
    mov64 r2, r6
    call describe_account
    stxh [r6+8], r9
    mov64 r8, r1
    mov64 r6, r2
    sub64 r7, 1
    jne r7, 0, .meta
    mov64 r1, CALL_LOG_BYTES
    call count_logged
    mov64 r4, r10
    add64 r4, SIGNER + 16
    stxdw [r10+SIGNER], r4
    stdw [r10+SIGNER+8], 1
    lddw r0, INPUT + FIRST_ACCOUNT + DATA
    stxdw [r4+0], r0
    stdw [r4+8], STATE_HEADER_BYTES
    mov64 r1, r10
    add64 r1, INSTRUCTION
    mov64 r2, r10
    add64 r2, INFOS
    ldxdw r3, [r10+INSTRUCTION+16]
    sub64 r4, 16
    mov64 r5, 1
    .size PASSED + PASSED + PASSED + PASSED
    call sol_invoke_signed_c
.done:
    exit

; Returns the account of a holding, which is empty if there is none. r1 = record, r2 = the holder's key
.equ SEEDS, -96                     ; the holder, the program and the mint
.equ ADDRESS, -128
find_holding:
    mov64 r6, r1
    mov64 r7, r10
    add64 r7, SEEDS
    mov64 r1, r7
    mov64 r3, 32
    .size 32
    call sol_memcpy_
    mov64 r1, r7
    add64 r1, 32
    mov64 r2, r6
    mov64 r3, 64
    .size 64
    call sol_memcpy_
    mov64 r1, r7
    mov64 r2, HOLDING_SEED_BYTES
    add64 r7, ADDRESS - SEEDS
    mov64 r3, r7
    lddw r4, associated_token_program
    .size HOLDING_SEED_BYTES
    call derive_address
    mov64 r1, r7
    mov64 r2, WRITE
    call require_account
    exit

; Returns the key of a holding, which it creates if there is none. r1 = record, r2 = the holder's key
.equ METAS, -96
open_holding:
    mov64 r6, r1
    mov64 r7, r2
    call find_holding
    jne r0, 0, .done
    mov64 r8, r1
    add64 r8, KEY
    ldxdw r0, [r1+DATA_LENGTH]
    jeq r0, 0, .create
    add64 r1, HOLDER                ; SPL Token lets a holder give the account itself away
    mov64 r2, r7
    call keys_differ
    jeq r0, 0, .opened
    mov64 r0, PAYMENT_FAILED
    exit
.create:
    call find_payer
    jne r0, 0, .done
    add64 r1, KEY
    stxdw [r10+METAS], r1
    sth [r10+METAS+8], WRITE + SIGN
    stxdw [r10+METAS+16], r8
    sth [r10+METAS+24], WRITE
    stxdw [r10+METAS+32], r7
    sth [r10+METAS+40], READ
    stxdw [r10+METAS+80], r6
    sth [r10+METAS+88], READ
    add64 r6, ASSET_MINT
    stxdw [r10+METAS+48], r6
    sth [r10+METAS+56], READ
    lddw r0, GLOBALS + SYSTEM_PROGRAM
    stxdw [r10+METAS+64], r0
    sth [r10+METAS+72], READ
    mov64 r1, NEW_HOLDING_LOG_BYTES - CALL_LOG_BYTES
    call count_logged
    lddw r1, associated_token_program
    mov64 r2, r10                   ; Create has no data
    add64 r2, METAS
    mov64 r3, 0
    mov64 r4, r2
    mov64 r5, 6
    call call_program
.opened:
    mov64 r1, r8
.done:
    exit

; TransferChecked. r1 = record, r2 = amount, and then the keys: r3 = from, r4 = to, r5 = who signs
.equ REQUEST, -112
transfer_tokens:
    mov64 r6, r1
    stb [r10+REQUEST], 12
    stxdw [r10+REQUEST+1], r2
    stxdw [r10+METAS], r3
    sth [r10+METAS+8], WRITE
    add64 r1, ASSET_MINT
    stxdw [r10+METAS+16], r1
    sth [r10+METAS+24], READ
    stxdw [r10+METAS+32], r4
    sth [r10+METAS+40], WRITE
    stxdw [r10+METAS+48], r5
    sth [r10+METAS+56], SIGN
    mov64 r2, READ
    call require_account
    jne r0, 0, .done
    ldxb r0, [r1+DECIMALS]
    stxb [r10+REQUEST+9], r0
    mov64 r1, r6
    mov64 r2, r10
    add64 r2, REQUEST
    mov64 r3, 10
    mov64 r4, r10
    add64 r4, METAS
    mov64 r5, 4
    call call_program
.done:
    exit

; Returns by how much the vault grew, which a fee makes less than was sent. r1 = record, r2 = amount
collect_tokens:
    mov64 r6, r1
    mov64 r7, r2
    mov64 r0, 0
    mov64 r1, 0
    jeq r7, 0, .done
    lddw r8, GLOBALS
    ldxdw r0, [r8+SPONSOR]
    jne r0, 0, .short               ; a contract that calls does not sign for its tokens
    mov64 r1, r6
    add64 r1, ASSET_VAULT
    mov64 r2, WRITE
    call require_account
    jne r0, 0, .done
    mov64 r9, r1
    ldxdw r8, [r8+ACCOUNT_TABLE+8]
    add64 r8, KEY
    mov64 r1, r6
    mov64 r2, r8
    call find_holding
    jne r0, 0, .done
    stxdw [r10-8], r1
    ldxdw r0, [r1+DATA_LENGTH]
    jeq r0, 0, .short
    ldxdw r0, [r1+BALANCE]
    jlt r0, r7, .short
    add64 r1, HOLDER
    mov64 r2, r8
    call keys_differ
    jne r0, 0, .short
    mov64 r1, r6
    mov64 r2, r7
    ldxdw r3, [r10-8]
    add64 r3, KEY
    mov64 r4, r9
    add64 r4, KEY
    mov64 r5, r8
    ldxdw r7, [r9+BALANCE]
    call transfer_tokens
    ldxdw r1, [r9+BALANCE]
    sub64 r1, r7
.done:
    exit
.short:
    mov64 r0, INSUFFICIENT_FUNDS
    exit

; r1 = record, r2 = amount, r3 = the recipient's key
send_tokens:
    mov64 r6, r1
    mov64 r7, r2
    mov64 r2, r3
    call open_holding
    jne r0, 0, .done
    mov64 r4, r1
    mov64 r1, r6
    mov64 r2, r7
    mov64 r3, r6
    add64 r3, ASSET_VAULT
    lddw r5, INPUT + FIRST_ACCOUNT + KEY
    call transfer_tokens
.done:
    exit

; r1 = record, r2 = amount, r3 = the recipient's key
mint_tokens:
    mov64 r6, r1
    mov64 r7, r2
    mov64 r2, r3
    call open_holding
    jne r0, 0, .done
    mov64 r4, r1
    mov64 r1, r6
    mov64 r2, r7
    mov64 r3, r6
    add64 r3, ASSET_MINT
    mov64 r5, 7                     ; MintTo
    call change_supply
.done:
    exit

; r1 = record, r2 = amount
burn_tokens:
    mov64 r3, r1
    add64 r3, ASSET_VAULT
    mov64 r4, r1
    add64 r4, ASSET_MINT
    mov64 r5, 8                     ; Burn
    call change_supply
    exit

; r1 = record, r2 = amount, r3 and r4 = the keys of the instruction's two accounts, r5 = its tag
change_supply:
    stxb [r10+REQUEST], r5
    stxdw [r10+REQUEST+1], r2
    stxdw [r10+METAS], r3
    sth [r10+METAS+8], WRITE
    stxdw [r10+METAS+16], r4
    sth [r10+METAS+24], WRITE
    lddw r0, INPUT + FIRST_ACCOUNT + KEY
    stxdw [r10+METAS+32], r0
    sth [r10+METAS+40], SIGN
    mov64 r2, r10
    add64 r2, REQUEST
    mov64 r3, 9
    mov64 r4, r10
    add64 r4, METAS
    mov64 r5, 3
    call call_program
    exit
