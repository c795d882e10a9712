; Calls to other contracts. A contract's address is that of its state account, whose owner is its program.

; Calls a peer, signing as this contract. The peer gets its own state, ours, and every other account.
; A signature is passed on only if the peer may write, and only from an account that could pay its rent.
; r1 = the peer's address, r2 = instruction data, r3 = its size, r4 = 1 unless it is a view
; Returns the peer's program id.
.equ INSTRUCTION, -40
.equ SIGNER, -56
.equ SEEDS, -88
.equ INFOS, -3792                   ; room for MAX_ACCOUNTS + 2
invoke_peer:
    mov64 r6, r1
    stxdw [r10+INSTRUCTION+24], r2
    stxdw [r10+INSTRUCTION+32], r3
    mov64 r9, r4
    call sol_get_stack_height
    jge r0, MAX_RUNNING_CONTRACTS, .too_deep
    mov64 r1, r6
    mov64 r2, 0
    call require_account
    jne r0, 0, .done
    mov64 r7, r1
    ldxdw r0, [r7+DATA_LENGTH]
    jlt r0, STATE_HEADER_BYTES, .no_contract
    ldxdw r0, [r7+DATA]
    lddw r8, INPUT + FIRST_ACCOUNT
    ldxdw r1, [r8+DATA]
    jne r0, r1, .no_contract
    jeq r7, r8, .reentered          ; the runtime lets a program call itself, and refuses all other re-entry
    ldxb r0, [r7+IS_WRITABLE]
    jlt r0, r9, .not_writable
    mov64 r1, r7
    add64 r1, OWNER
    stxdw [r10+INSTRUCTION], r1
    mov64 r2, 0
    call require_account
    jne r0, 0, .done
    ldxb r0, [r1+IS_EXECUTABLE]
    jeq r0, 0, .no_contract
    mov64 r1, r10
    add64 r1, INFOS
    lddw r2, GLOBALS + PEER_METAS
    stxdw [r10+INSTRUCTION+8], r2
    mov64 r3, r7
    call describe_account
    ldxb r0, [r7+IS_WRITABLE]
    stxh [r2-8], r0
    mov64 r3, r8
    call describe_account
    ldxb r0, [r8+IS_WRITABLE]
    stxb [r2-8], r0
    lddw r6, GLOBALS + ACCOUNT_TABLE
    mov64 r5, 2
.account:
    .repeats ACCOUNTS
    ldxdw r4, [r6+0]
    jeq r4, 0, .described
    add64 r6, 8
    jeq r4, r7, .account
    jeq r4, r8, .account
    mov64 r3, r4
    call describe_account
    add64 r5, 1
    ldxb r0, [r4+IS_WRITABLE]
    stxh [r2-8], r0
    ldxdw r0, [r4+DATA_LENGTH]
    jne r0, 0, .account
    ldxb r0, [r4+IS_SIGNER]
    and64 r0, r9
    stxb [r2-7], r0
    ja .account
.described:
    stxdw [r10+INSTRUCTION+16], r5
    mov64 r3, r5
    add64 r8, DATA                  ; the state's data starts with its seeds
    stxdw [r10+SEEDS], r8
    stdw [r10+SEEDS+8], STATE_HEADER_BYTES
    mov64 r4, r10
    add64 r4, SEEDS
    stxdw [r10+SIGNER], r4
    stdw [r10+SIGNER+8], 1
    add64 r4, SIGNER - SEEDS
    mov64 r5, 1
    mov64 r1, r10
    add64 r1, INSTRUCTION
    mov64 r2, r10
    add64 r2, INFOS
    call sol_invoke_signed_c
    ldxdw r1, [r10+INSTRUCTION]
.done:
    exit
.not_writable:
    mov64 r1, r6
    mov64 r2, 1
    call ask_for_account
    exit
.too_deep:
    mov64 r0, CALL_DEPTH
    exit
.reentered:
    mov64 r0, REENTERED
    exit
.no_contract:
    mov64 r0, PEER_FAILED
    exit

; Returns the size of a peer's answer. r1 = where to put it, r2 = the most that fits, r3 = the peer's program
read_answer:
    mov64 r6, r2
    mov64 r7, r3
    mov64 r3, r10
    add64 r3, -32
    call sol_get_return_data
    jeq r0, 0, .no_answer
    jgt r0, r6, .no_answer
    mov64 r6, r0
    mov64 r1, r7
    mov64 r2, r10
    add64 r2, -32
    call keys_differ                ; the data may be left over from a program that the peer called
    jne r0, 0, .no_answer
    mov64 r1, r6
    exit
.no_answer:
    mov64 r0, PEER_FAILED
    exit
