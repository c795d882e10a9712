//! Takes an instruction's accounts in order, checks them, and creates the state and entries.

use core::mem::MaybeUninit;

use pinocchio::cpi::{CpiAccount, Seed, Signer};
use pinocchio::entrypoint::{InstructionContext, MaybeAccount};
use pinocchio::instruction::InstructionAccount;
use pinocchio::syscalls::{sol_invoke_signed_c, sol_try_find_program_address};

use crate::*;

const STATE: u64 = tag("account:ContractState");
const NOT_INITIALIZED: ProgramError = ProgramError::Custom(6007);
const ALREADY_INITIALIZED: ProgramError = ProgramError::Custom(6008);
const NOT_DEPLOYER: ProgramError = ProgramError::Custom(6009);
const MISSING_SIGNATURE: ProgramError = ProgramError::Custom(6080);
const WRONG_ACCOUNT: ProgramError = ProgramError::Custom(6081);
/// BPFLoaderUpgradeab1e11111111111111111111111
const LOADER: [u64; 4] = [
    0xb0a1884e91f6a802,
    0x2bae63f73e1510e2,
    0xd224c1163db9c200,
    0x00008004107a53c0,
];

#[repr(C, packed)]
struct State<T> {
    tag: u64,
    bump: u8,
    fields: T,
}

#[repr(C)]
struct Stored<T, const KEYS: usize> {
    tag: u64,
    keys: [Address; KEYS],
    value: T,
    payer: Address,
}

pub struct Call {
    context: InstructionContext,
    input: *mut u8,
}

/// An entry's account, which has been checked if it holds data.
pub struct Entry<'a, T, const KEYS: usize> {
    account: AccountView,
    map: u64,
    keys: [&'a Address; KEYS],
    value: Option<*mut T>,
}

impl Call {
    /// # Safety
    /// The pointers are the entrypoint's.
    #[inline(always)]
    pub unsafe fn new(input: *mut u8, data: *const u8) -> Self {
        Self {
            context: unsafe { InstructionContext::new_unchecked(input, data) },
            input,
        }
    }

    #[inline(always)]
    pub fn data(&self) -> Result<&'static [u8]> {
        let data = self.context.instruction_data().get(8..).ok_or(BAD_INPUT)?;
        Ok(unsafe { &*core::ptr::from_ref(data) })
    }

    #[inline(always)]
    pub fn arguments<T>(&self) -> Result<&'static T> {
        let data = self.context.instruction_data();
        require(data.len() == 8 + size_of::<T>(), BAD_INPUT)?;
        Ok(unsafe { &*data.as_ptr().add(8).cast() })
    }

    /// `T` is packed.
    #[inline(always)]
    pub fn state<T>(&mut self) -> Result<&'static mut T> {
        let mut account = self.fresh(NOT_INITIALIZED)?;
        let state = account.data_mut_ptr().cast::<State<T>>();
        require(account.data_len() == size_of::<State<T>>(), NOT_INITIALIZED)?;
        require(unsafe { (*state).tag } == STATE, NOT_INITIALIZED)?;
        require(
            same(&account.owner(), self.context.program_id()),
            NOT_INITIALIZED,
        )?;
        Ok(unsafe { &mut *(&raw mut (*state).fields) })
    }

    #[inline(always)]
    pub fn caller(&mut self) -> Result<AccountView> {
        let account = self.fresh(MISSING_SIGNATURE)?;
        require(account.is_signer(), MISSING_SIGNATURE)?;
        Ok(account)
    }

    #[inline(always)]
    pub fn entry<'a, T, const KEYS: usize>(
        &mut self,
        map: u64,
        keys: [&'a Address; KEYS],
    ) -> Result<Entry<'a, T, KEYS>> {
        let mut account = match self.context.next_account()? {
            MaybeAccount::Account(account) => account,
            MaybeAccount::Duplicated(position) => self.earlier(position)?,
        };
        let mut value = None;
        if account.data_len() == size_of::<Stored<T, KEYS>>() {
            let stored = unsafe { &mut *account.data_mut_ptr().cast::<Stored<T, KEYS>>() };
            require(stored.tag == map, WRONG_ACCOUNT)?;
            require(
                (0..KEYS).all(|at| same(&stored.keys[at], keys[at])),
                WRONG_ACCOUNT,
            )?;
            require(
                same(&account.owner(), self.context.program_id()),
                WRONG_ACCOUNT,
            )?;
            value = Some(&raw mut stored.value);
        } else {
            core::hint::cold_path();
            require(account.is_data_empty(), WRONG_ACCOUNT)?;
        }
        Ok(Entry {
            account,
            map,
            keys,
            value,
        })
    }

    /// Creates the state, for the upgrade authority alone. Gives its fields and that authority.
    #[inline(always)]
    pub fn initialize<T>(&mut self) -> Result<(&'static mut T, AccountView)> {
        let (mut account, caller) = (self.fresh(WRONG_ACCOUNT)?, self.caller()?);
        let (code, program) = (self.fresh(WRONG_ACCOUNT)?, self.context.program_id());
        require(account.is_data_empty(), ALREADY_INITIALIZED)?;
        let loader = LOADER.map(opaque);
        derive(
            &[program.as_array().into()],
            unsafe { &*loader.as_ptr().cast() },
            &code,
        )?;
        let authority = unsafe { code.data_ptr().add(12) };
        require(
            unsafe { *authority == 1 && same(&*authority.add(1).cast(), caller.address()) },
            NOT_DEPLOYER,
        )?;
        let tag = opaque(STATE);
        let bump = [derive(&[bytes(&tag).into()], program, &account)?];
        let seeds = [bytes(&tag).into(), (&bump).into()];
        create(program, &caller, &account, &seeds, size_of::<State<T>>());
        let state = unsafe { &mut *account.data_mut_ptr().cast::<State<T>>() };
        (state.tag, state.bump) = (tag, bump[0]);
        Ok((unsafe { &mut *(&raw mut state.fields) }, caller))
    }

    #[inline(always)]
    fn fresh(&mut self, error: ProgramError) -> Result<AccountView> {
        match self.context.next_account() {
            Ok(MaybeAccount::Account(account)) => Ok(account),
            _ => {
                core::hint::cold_path();
                Err(error)
            }
        }
    }

    #[inline(always)]
    fn earlier(&self, position: u8) -> Result<AccountView> {
        core::hint::cold_path();
        let mut again = unsafe { InstructionContext::new_unchecked(self.input, self.input) };
        for _ in 0..position {
            again.next_account()?;
        }
        match again.next_account()? {
            MaybeAccount::Account(account) => Ok(account),
            MaybeAccount::Duplicated(_) => Err(WRONG_ACCOUNT),
        }
    }
}

impl<T: Copy + Default, const KEYS: usize> Entry<'_, T, KEYS> {
    /// Only the account at its PDA shows that an entry is absent.
    #[inline(always)]
    pub fn get(&self, call: &Call) -> Result<T> {
        match self.value {
            Some(value) => Ok(unsafe { *value }),
            None => self.with_seeds(call, |_| T::default()),
        }
    }

    /// Creates it if it is absent. Take every account first, since this changes a size.
    #[inline(always)]
    pub fn writable(&self, call: &Call, payer: &AccountView) -> Result<*mut T> {
        if let Some(value) = self.value {
            return Ok(value);
        }
        self.with_seeds(call, |seeds| {
            let stored =
                unsafe { &mut *self.account.data_ptr().cast_mut().cast::<Stored<T, KEYS>>() };
            // An account that is passed twice may have been created by now.
            if self.account.is_data_empty() {
                create(
                    call.context.program_id(),
                    payer,
                    &self.account,
                    seeds,
                    size_of_val(stored),
                );
                stored.tag = self.map;
                stored.keys = self.keys.map(Address::clone);
                stored.payer = payer.address().clone();
            }
            &raw mut stored.value
        })
    }

    #[inline(always)]
    fn with_seeds<R>(&self, call: &Call, then: impl FnOnce(&[Seed]) -> R) -> Result<R> {
        core::hint::cold_path();
        // Seeds are hashed joined.
        let (map, keys) = (opaque(self.map), self.keys.map(Address::as_array));
        let mut seeds: [Seed; 4] = [bytes(&map), keys[0], keys[KEYS - 1], keys[0]].map(Seed::from);
        let bump = [derive(
            &seeds[..=KEYS],
            call.context.program_id(),
            &self.account,
        )?];
        seeds[KEYS + 1] = Seed::from(&bump);
        Ok(then(&seeds[..KEYS + 2]))
    }
}

/// The bump, if the account lies at the canonical PDA.
#[inline(always)]
fn derive(seeds: &[Seed], program: &Address, account: &AccountView) -> Result<u8> {
    let (mut found, mut bump) = (MaybeUninit::<Address>::uninit(), MaybeUninit::uninit());
    let (program, address) = (program.as_array().as_ptr(), found.as_mut_ptr().cast());
    unsafe {
        sol_try_find_program_address(
            seeds.as_ptr().cast(),
            seeds.len() as u64,
            program,
            address,
            bump.as_mut_ptr(),
        );
        require(
            same(found.assume_init_ref(), account.address()),
            WRONG_ACCOUNT,
        )?;
        Ok(bump.assume_init())
    }
}

#[repr(C, packed)]
struct Request {
    instruction: u32,
    lamports: u64,
    size: u64,
    owner: Address,
}

/// The System program refuses an address that holds lamports, so those go to the payer first.
#[inline(always)]
fn create(program: &Address, payer: &AccountView, new: &AccountView, seeds: &[Seed], size: usize) {
    let mut request = Request {
        instruction: 2,
        lamports: new.lamports(),
        size: size as u64,
        owner: program.clone(),
    };
    if request.lamports != 0 {
        core::hint::cold_path();
        ask_system(&request, [new, payer], seeds);
    }
    let mut rent = MaybeUninit::<[u64; 3]>::uninit();
    let [per_byte, years, _] = unsafe {
        pinocchio::syscalls::sol_get_rent_sysvar(rent.as_mut_ptr().cast());
        rent.assume_init()
    };
    request.instruction = 0;
    request.lamports = (per_byte * (size as u64 + 128)) << u64::from(years == 2f64.to_bits());
    ask_system(&request, [payer, new], seeds);
}

/// Pinocchio's `invoke_signed` has a compiler fence, which upstream LLVM cannot compile for BPF.
#[inline(always)]
fn ask_system(request: &Request, accounts: [&AccountView; 2], seeds: &[Seed]) {
    let metas = accounts.map(|each| InstructionAccount::writable_signer(each.address()));
    let (infos, system, signer) = (
        accounts.map(CpiAccount::from),
        [opaque(0); 4],
        Signer::from(seeds),
    );
    let instruction = [
        bytes(&system).as_ptr() as usize,
        metas.as_ptr() as usize,
        2,
        bytes(request).as_ptr() as usize,
        52,
    ];
    unsafe {
        sol_invoke_signed_c(
            instruction.as_ptr().cast(),
            infos.as_ptr().cast(),
            2,
            bytes(&signer).as_ptr(),
            1,
        )
    };
}
