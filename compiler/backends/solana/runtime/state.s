; Creation of the state account, which only the program's upgrade authority may ask for, and only once.

; Leaves zero in r0 if a key is the canonical PDA of one seed.
; r1 = seed, r3 = program id, r4 = key, r5 = where to put the bump
not_derived:
    mov64 r6, r4
    mov64 r7, r10
    add64 r7, -32
    mov64 r2, 1
    mov64 r4, r7
    call sol_try_find_program_address
    mov64 r1, r6
    mov64 r2, r7
    call keys_differ
    exit

; The accounts are the state, the caller and the program's data account. The first two are empty, so
; all three lie at fixed offsets. r1 = input, r2 = this program's id, r3 = the state's size
.equ CALLER, FIRST_ACCOUNT + ACCOUNT_OVERHEAD
.equ PROGRAM_DATA, CALLER + ACCOUNT_OVERHEAD
.equ HEADER, -16                    ; the discriminator and the bump: the seeds, and the data's start
.equ SEEDS, -32
.equ LOADER, -64
create_state:
    mov64 r6, r1
    mov64 r9, r2
    mov64 r8, r3
    ldxdw r3, [r6+0]
    jlt r3, 3, .wrong_account
    mov64 r0, ALREADY_INITIALIZED
    ldxdw r3, [r6+FIRST_ACCOUNT+DATA_LENGTH]
    jne r3, 0, .done
    ldxh r3, [r6+CALLER]
    jne r3, NOT_REPEATED + 0x100, .not_deployer
    ldxdw r3, [r6+CALLER+DATA_LENGTH]
    jne r3, 0, .not_deployer
    ldxb r3, [r6+PROGRAM_DATA]
    jne r3, NOT_REPEATED, .wrong_account
    stw [r10+LOADER], 0x91F6A802 - 0x100000000      ; BPFLoaderUpgradeab1e11111111111111111111111
    stw [r10+LOADER+4], 0xB0A1884E - 0x100000000
    stw [r10+LOADER+8], 0x3E1510E2
    stw [r10+LOADER+12], 0x2BAE63F7
    stw [r10+LOADER+16], 0x3DB9C200
    stw [r10+LOADER+20], 0xD224C116 - 0x100000000
    stw [r10+LOADER+24], 0x107A53C0
    stw [r10+LOADER+28], 0x00008004
    stxdw [r10+SEEDS], r9
    stdw [r10+SEEDS+8], 32
    mov64 r7, r10
    add64 r7, SEEDS
    mov64 r1, r7
    mov64 r5, r7                    ; this bump is not needed
    mov64 r3, r10
    add64 r3, LOADER
    mov64 r4, r6
    add64 r4, PROGRAM_DATA + KEY
    call not_derived
    jne r0, 0, .wrong_account
    ldxb r0, [r6+PROGRAM_DATA+DATA+12]              ; whether there is an authority
    jeq r0, 0, .not_deployer
    mov64 r1, r6
    add64 r1, PROGRAM_DATA + DATA + 13
    mov64 r2, r6
    add64 r2, CALLER + KEY
    call keys_differ
    jne r0, 0, .not_deployer
    stw [r10+HEADER], STATE_TAG_LOW
    stw [r10+HEADER+4], STATE_TAG_HIGH
    mov64 r5, r10
    add64 r5, HEADER
    stxdw [r10+SEEDS], r5
    stdw [r10+SEEDS+8], TAG_BYTES
    add64 r5, TAG_BYTES
    mov64 r1, r7
    mov64 r3, r9
    mov64 r4, r6
    add64 r4, FIRST_ACCOUNT + KEY
    call not_derived
    jne r0, 0, .wrong_account
    mov64 r1, r6
    add64 r1, FIRST_ACCOUNT
    mov64 r2, r7
    mov64 r3, 1
    stdw [r10+SEEDS+8], STATE_HEADER_BYTES          ; seeds are hashed joined, so one can take in the bump
    mov64 r5, r6
    add64 r5, CALLER
    call create_account
    ldxdw r1, [r10+HEADER]
    stxdw [r6+FIRST_ACCOUNT+DATA], r1
    ldxb r1, [r10+HEADER+8]
    stxb [r6+FIRST_ACCOUNT+DATA+8], r1
.done:
    exit
.not_deployer:
    mov64 r0, NOT_DEPLOYER
    exit
.wrong_account:
    mov64 r0, WRONG_ACCOUNT
    exit
