//! A sandboxed, metered and deterministic Lua 5.1, for server scripts and client programs alike.

mod buffer;
mod internals;
mod library;
pub mod limits;
mod memory;
mod meter;
mod number;
pub mod readonly;
mod sampling;
mod source;
mod stack;
#[cfg(test)]
mod tests;
mod watchdog;

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ptr;
use std::rc::Rc;

use mlua::ffi;
#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
use wasm_libc as _;

pub use internals::heap;
pub use internals::line_map::LineMap;
pub use library::json::JsonSettings;
use library::math::Random;
use library::pattern::Choice;
use memory::Memory;
use meter::Meter;
pub use meter::{Observer, Stop};
pub use number::{number_argument, to_long};
pub use stack::{Kind, Native, Stack};
pub use watchdog::{Stopwatch, watch_scripts};

/// One Lua interpreter. Its globals are a read-only view of the libraries that Redis offers.
pub struct Vm {
    main: Stack,
    // In an `Rc` so that it stays put while the interpreter points at it.
    host: Rc<Host>,
}

/// What the libraries carry from one call to the next. The owner of the VM keeps it, so that
/// one VM can serve many engines or clients.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Carried {
    pub random: Random,
    pub json: JsonSettings,
    /// How many objects have had their address printed.
    pub addresses: u32,
}

impl Carried {
    /// The state after `math.randomseed(seed)`.
    pub fn seeded(seed: u32) -> Self {
        Self { random: Random::seeded(seed), ..Self::default() }
    }
}

/// The Rust side of a VM, which native functions reach through the allocator's pointer.
struct Host {
    meter: Meter,
    memory: Memory,
    carried: Cell<Carried>,
    /// The bytes of every unfinished `Buffer`, innermost last.
    scratch: RefCell<Vec<u8>>,
    /// The pattern matcher's stack, kept to save allocating one for each match.
    choices: Cell<Vec<Choice>>,
    /// Whatever the code that runs a script wants its own native functions to see.
    guest: Cell<*mut c_void>,
}

impl Vm {
    pub fn new(memory_bytes: u64) -> Rc<Self> {
        let host = Rc::new(Host {
            meter: Meter::default(),
            memory: Memory::new(memory_bytes),
            carried: Cell::default(),
            scratch: RefCell::default(),
            choices: Cell::default(),
            guest: Cell::new(ptr::null_mut()),
        });
        // SAFETY: `host` outlives the state, which `drop` closes first.
        let main = unsafe { Stack::new(ffi::lua_newstate(memory::allocate, Rc::as_ptr(&host) as *mut _)) };
        library::open(main);
        Rc::new(Self { main, host })
    }

    pub fn stack(&self) -> Stack {
        self.main
    }

    /// Does `work`, which may run Lua in protected calls, within `budget` and the memory limit.
    pub fn metered<T>(&self, budget: u64, work: impl FnOnce() -> T) -> Result<T, Stop> {
        self.host.meter.start(self.main, budget);
        let result = work();
        let stop = self.host.meter.finish(self.main);
        count_work(self.spent().min(budget) + CALL_WORK);
        buffer::release(self.main);
        self.host.memory.tidy(self.main);
        stop.map_or(Ok(result), Err)
    }

    /// Does `work` on an empty stack, where it may raise errors, within `budget`.
    pub fn protected(&self, budget: u64, mut work: &mut dyn FnMut(Stack)) -> Result<(), Stop> {
        unsafe extern "C-unwind" fn enter(state: *mut ffi::lua_State) -> i32 {
            // SAFETY: the one argument is the pointer given below, to a closure that outlives the call.
            let (stack, work) = unsafe {
                (Stack::new(state), &mut *ffi::lua_touserdata(state, 1).cast::<&mut dyn FnMut(Stack)>())
            };
            stack.set_top(0);
            work(stack);
            0
        }

        // SAFETY: see `enter`.
        let status = self.metered(budget, || unsafe {
            let status = ffi::lua_cpcall(self.main.raw(), enter, (&raw mut work).cast());
            self.main.set_top(0);
            status
        })?;
        // Scripts run in protected calls of their own, so only a full stack gets this far.
        if status == 0 { Ok(()) } else { Err(Stop::Memory) }
    }

    /// The line at which the last `metered` work was stopped.
    pub fn stopped_line(&self) -> Option<u32> {
        self.host.meter.stopped_line()
    }

    pub fn carried(&self) -> Carried {
        self.host.carried.get()
    }

    pub fn set_carried(&self, carried: Carried) {
        self.host.carried.set(carried);
    }

    /// Lets objects that were printed before take new serial numbers.
    pub fn forget_addresses(&self) {
        library::base::forget_addresses(self.main);
    }

    /// Sets what `Stack::guest` gives to native functions.
    pub fn set_guest(&self, guest: *mut c_void) {
        self.host.guest.set(guest);
    }

    /// Pops the top of `stack` and keeps it for as long as the handle lives.
    pub fn keep(self: &Rc<Self>, stack: Stack) -> Handle {
        // SAFETY: `stack` belongs to this VM.
        Handle { vm: self.clone(), slot: unsafe { ffi::luaL_ref(stack.raw(), ffi::LUA_REGISTRYINDEX) } }
    }
}

impl Vm {
    /// Work done so far in this `metered` call, or in the last one.
    pub fn spent(&self) -> u64 {
        self.host.meter.spent()
    }

    /// Has `observer` called as Lua runs, from the next `metered` call on.
    pub fn observe(&self, observer: Option<Observer>) {
        self.host.meter.observe(observer);
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        // SAFETY: every `Handle` holds the VM, so nothing refers to the state any more.
        unsafe { ffi::lua_close(self.main.raw()) }
    }
}

/// A Lua value held from Rust.
pub struct Handle {
    vm: Rc<Vm>,
    slot: i32,
}

impl Handle {
    pub fn push(&self, stack: Stack) {
        stack.get_item(Stack::REGISTRY, self.slot);
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the slot is ours, and the VM is alive.
        unsafe { ffi::luaL_unref(self.vm.main.raw(), ffi::LUA_REGISTRYINDEX, self.slot) }
    }
}

/// What entering Lua costs beyond its instructions.
const CALL_WORK: u64 = 500;

thread_local!(static WORK_DONE: Cell<u64> = const { Cell::new(0) });

/// The work of every VM on this thread so far. With no clock to read, long tasks pace themselves by it.
pub fn work_done() -> u64 {
    WORK_DONE.get()
}

/// Adds to [`work_done`] what was done outside any VM.
pub fn count_work(work: u64) {
    WORK_DONE.set(WORK_DONE.get() + work);
}
