; Finding, creating and closing accounts. Like all code here, a routine leaves a failure's code or
; zero in r0, and its result in r1.

; r1 and r2 = keys. Leaves zero in r0 if they are equal.
keys_differ:
    mov64 r3, 32
    mov64 r4, r10
    add64 r4, -4
    .size 32
    call sol_memcmp_
    ldxw r0, [r10-4]
    exit

; Returns a table of the instruction's accounts that ends with zero. The first call must come before
; any account changes its size, because the sizes are what leads from one account to the next.
list_accounts:
    lddw r1, GLOBALS + ACCOUNT_TABLE
    ldxdw r0, [r1+0]
    jne r0, 0, .listed
.unlisted:
    lddw r2, INPUT + FIRST_ACCOUNT
    ldxdw r3, [r2-FIRST_ACCOUNT]
    mov64 r0, WRONG_ACCOUNT
    jgt r3, MAX_ACCOUNTS, .done
    lsh64 r3, 3
    add64 r3, r1
    mov64 r4, r1
.account:
    .repeats ACCOUNTS - 1
    ldxb r0, [r2+0]
    jne r0, NOT_REPEATED, .repeated
    stxdw [r4+0], r2
    ldxdw r0, [r2+DATA_LENGTH]
    add64 r2, r0
    add64 r2, ACCOUNT_OVERHEAD + 7
    and64 r2, -8
    ja .next
.repeated:
    lsh64 r0, 3
    add64 r0, r1
    ldxdw r0, [r0+0]
    stxdw [r4+0], r0
    add64 r2, 8
.next:
    add64 r4, 8
    jlt r4, r3, .account
.listed:
    mov64 r0, 0
.done:
    exit

; Returns the account with a key, or asks the client for it. r1 = key, r2 = 1 if it must be writable
require_account:
    mov64 r6, r1
    mov64 r7, r2
    call list_accounts
    jne r0, 0, .done
    mov64 r2, r1
    ldxdw r3, [r6+0]
.account:
    .repeats ACCOUNTS - 1
    ldxdw r1, [r2+0]
    jeq r1, 0, .missing
    add64 r2, 8
    ldxdw r0, [r1+KEY]
    jne r0, r3, .account
    ldxdw r0, [r1+KEY+8]
    ldxdw r4, [r6+8]
    jne r0, r4, .account
    ldxdw r0, [r1+KEY+16]
    ldxdw r4, [r6+16]
    jne r0, r4, .account
    ldxdw r0, [r1+KEY+24]
    ldxdw r4, [r6+24]
    jne r0, r4, .account
    ldxb r4, [r1+IS_WRITABLE]
    mov64 r0, 0
    jge r4, r7, .done
.missing:
    mov64 r1, r6
    mov64 r2, r7
    call ask_for_account
.done:
    exit

; Logs what the client has to add, and fails with MissingAccount. r1 = key, r2 = 1 for a writable one
ask_for_account:
    mov64 r6, r1
    lddw r1, missing_writable
    jne r2, 0, .log
    lddw r1, missing_readonly
.log:
    mov64 r2, 24
    call sol_log_
    mov64 r1, r6
    call sol_log_pubkey
    mov64 r0, MISSING_ACCOUNT
    exit
missing_writable:
    .ascii "MissingAccount: writable"
missing_readonly:
    .ascii "MissingAccount: readonly"

; Returns who pays rent: the first writable signer without data. That is the caller, or its purse if the
; caller is a contract.
find_payer:
    call list_accounts
    jne r0, 0, .done
    mov64 r2, r1
.account:
    .repeats ACCOUNTS - 1
    ldxdw r1, [r2+0]
    jeq r1, 0, .none
    add64 r2, 8
    ldxh r3, [r1+IS_SIGNER]
    jne r3, 0x0101, .account
    ldxdw r0, [r1+DATA_LENGTH]
    jne r0, 0, .account
    exit
.none:
    mov64 r0, MISSING_SIGNATURE
.done:
    exit

; Returns whose lamports the payer spends, or the caller if nobody pays. The accounts are listed.
find_sponsor:
    lddw r6, GLOBALS
    ldxdw r1, [r6+SPONSOR]
    jne r1, 0, .done
    call find_payer
    jeq r0, 0, .done
    ldxdw r1, [r6+ACCOUNT_TABLE+8]
.done:
    exit

; Describes account r3 to the runtime, as a writable signer: an info at r1 and a meta at r2.
; Moves both on to the next.
describe_account:
    ldxdw r0, [r3+DATA_LENGTH]
    stxdw [r1+16], r0
    add64 r3, KEY
    stxdw [r1+0], r3
    stxdw [r2+0], r3
    sth [r2+8], 0x0101
    add64 r3, OWNER - KEY
    stxdw [r1+32], r3
    add64 r3, LAMPORTS - OWNER
    stxdw [r1+8], r3
    add64 r3, DATA - LAMPORTS
    stxdw [r1+24], r3
    stdw [r1+48], 0
    add64 r1, 56
    add64 r2, 16
    exit

; Creates a rent-exempt PDA. The System program refuses an address that holds lamports, which anyone
; can send to it, so those go to the payer first.
; r1 = account, r2 = seeds with the bump, r3 = how many, r5 = payer, r8 = size, r9 = its owner
.equ SIGNER, -16
.equ REQUEST, -72                   ; u32 instruction, u64 lamports, u64 size, owner
.equ INSTRUCTION, -112
.equ RENT, -136
.equ METAS, -184                    ; account, payer, account: each instruction takes two in a row
.equ INFOS, -352
create_account:
    stxdw [r10+SIGNER], r2
    stxdw [r10+SIGNER+8], r3
    stxdw [r10+REQUEST+12], r8
    mov64 r6, r1
    mov64 r1, r10
    add64 r1, INFOS
    mov64 r2, r10
    add64 r2, METAS
    mov64 r7, r2
    mov64 r3, r6
    call describe_account
    mov64 r3, r5
    call describe_account
    mov64 r3, r6
    call describe_account
    mov64 r1, r2                    ; RENT follows the metas
    call sol_get_rent_sysvar
    add64 r8, RECORD_BYTES
    ldxdw r0, [r10+RENT]
    mul64 r8, r0
    ldxb r0, [r10+RENT+15]          ; the top byte of a float: the years of rent are 1.0 or 2.0
    jlt r0, 0x40, .priced
    add64 r8, r8
.priced:
    mov64 r1, r10
    add64 r1, REQUEST
    stxdw [r10+INSTRUCTION+24], r1
    stdw [r10+INSTRUCTION+32], 52
    add64 r1, 20
    mov64 r2, r9
    mov64 r3, 32
    .size 32
    call sol_memcpy_
    lddw r0, GLOBALS + SYSTEM_PROGRAM
    stxdw [r10+INSTRUCTION], r0
    stdw [r10+INSTRUCTION+16], 2
    stw [r10+REQUEST], 2            ; Transfer
.request:
    .repeats FUNDED_IN_ADVANCE
    ldxdw r0, [r6+LAMPORTS]
    jne r0, 0, .send
    stw [r10+REQUEST], 0            ; CreateAccount
    mov64 r0, r8
    add64 r7, 16
.send:
    stxdw [r10+REQUEST+4], r0
    stxdw [r10+INSTRUCTION+8], r7
    mov64 r1, r10
    add64 r1, INSTRUCTION
    mov64 r2, r10
    add64 r2, INFOS
    mov64 r3, 2
    mov64 r4, r10
    add64 r4, SIGNER
    mov64 r5, 1
    call sol_invoke_signed_c
    ldxw r1, [r10+REQUEST]
    jne r1, 0, .request
    exit

; r1 = an account's size. Returns the lamports that exempt it from rent, priced as above.
rent_exempt_minimum:
    mov64 r6, r1
    mov64 r1, r10
    add64 r1, RENT
    call sol_get_rent_sysvar
    add64 r6, RECORD_BYTES
    ldxdw r1, [r10+RENT]
    mul64 r1, r6
    ldxb r0, [r10+RENT+15]
    jlt r0, 0x40, .done
    add64 r1, r1
.done:
    exit
