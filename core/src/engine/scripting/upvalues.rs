//! The upvalues of a library as part of the engine's state.
//!
//! They live in the VM, which clones of an engine share. So they are copied on write: before a
//! function runs on values that another clone also owns, they are saved, and they are put back
//! when that clone next calls the library. An engine that is never cloned saves them only once.

use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};

use redstep_lua::{Handle, Kind, Stack, readonly};

use super::library::Library;
use super::runtime::Runtime;
use crate::engine::Result;

#[derive(Clone, Default)]
pub(super) struct Upvalues {
    version: Rc<Version>,
    /// The version that is in the VM now. Every other one that is still owned has been saved.
    in_vm: Rc<RefCell<Weak<Version>>>,
    have_changed: bool,
}

/// Once saved: a Lua list with each reachable table or closure, a copy of its contents, and its
/// metatable.
type Version = OnceCell<Handle>;

const SAVED: i32 = 1;
const SLOTS_PER_OBJECT: i32 = 3;

impl Upvalues {
    pub fn have_changed(&self) -> bool {
        self.have_changed
    }

    /// Readies the VM for a call by this engine.
    pub fn check_out(&self, runtime: &Runtime, library: &Library) -> Result<()> {
        let in_vm = self.in_vm.borrow().upgrade();
        if !in_vm.as_ref().is_some_and(|in_vm| Rc::ptr_eq(in_vm, &self.version)) {
            in_vm.as_ref().map_or(Ok(()), |in_vm| save(runtime, library, in_vm))?;
            *self.in_vm.borrow_mut() = Weak::new();
            if let Some(saved) = self.version.get() {
                runtime.unmetered(&mut |stack| restore(stack, saved))?;
            }
            *self.in_vm.borrow_mut() = Rc::downgrade(&self.version);
        }
        drop(in_vm);
        // The first version is saved in any case, to tell whether the library keeps state at all.
        if Rc::strong_count(&self.version) > 1 || !self.have_changed {
            save(runtime, library, &self.version)?;
        }
        Ok(())
    }

    /// Takes note of what the call did.
    pub fn check_in(&mut self, runtime: &Runtime) {
        let Some(saved) = self.version.get() else { return };
        let mut is_same = false;
        if runtime.unmetered(&mut |stack| is_same = is_unchanged(stack, saved)).is_err() || !is_same {
            (self.version, self.have_changed) = (Rc::default(), true);
            *self.in_vm.borrow_mut() = Rc::downgrade(&self.version);
        }
    }
}

fn save(runtime: &Runtime, library: &Library, version: &Version) -> Result<()> {
    const SEEN: i32 = 2;
    if version.get().is_some() {
        return Ok(());
    }
    runtime.unmetered(&mut |stack| {
        stack.push_table(0, 0);
        stack.push_table(0, 0);
        let mut count = 0;
        // Lists the value on top, if it can change and is new, and pops it.
        let discover = |count: &mut i32| {
            let can_change = match stack.kind(-1) {
                Kind::Table => !readonly::is_view(stack, -1),
                Kind::Function => !stack.is_native(-1),
                _ => false,
            };
            stack.copy(-1);
            stack.get(SEEN);
            if can_change && !stack.is_true(-1) {
                stack.copy(-2);
                stack.set_item(SAVED, *count * SLOTS_PER_OBJECT + 1);
                *count += 1;
                stack.copy(-2);
                stack.push_boolean(true);
                stack.set(SEEN);
            }
            stack.pop(2);
        };
        for function in &library.functions {
            function.callback.push(stack);
            discover(&mut count);
        }
        let mut done = 0;
        while done < count {
            let (slot, object, contents) = (done * SLOTS_PER_OBJECT, SEEN + 1, SEEN + 2);
            stack.get_item(SAVED, slot + 1);
            push_contents(stack, object);
            stack.push_nil();
            while stack.next(contents) {
                discover(&mut count);
                stack.copy(-1);
                discover(&mut count);
            }
            stack.set_item(SAVED, slot + 2);
            push_metatable_or_nil(stack, object);
            stack.copy(-1);
            discover(&mut count);
            stack.set_item(SAVED, slot + 3);
            stack.pop(1);
            stack.charge(0);
            done += 1;
        }
        stack.pop(1);
        let saved = runtime.vm.keep(stack);
        version.get_or_init(|| saved);
    })
}

/// Pushes a copy of a table, or a list of the upvalues of a closure.
fn push_contents(stack: Stack, object: i32) {
    if stack.kind(object) == Kind::Table {
        return stack.push_clone(object);
    }
    stack.push_table(0, 0);
    for number in (1..).take_while(|&number| stack.push_upvalue(object, number).is_some()) {
        stack.set_item(-2, number);
    }
}

fn push_metatable_or_nil(stack: Stack, object: i32) {
    if !stack.push_metatable(object) {
        stack.push_nil();
    }
}

const OBJECT: i32 = 2;
const CONTENTS: i32 = 3;
const METATABLE: i32 = 4;

/// Whether `visit` holds for each saved object, which it finds at the three indices above.
fn all_objects(stack: Stack, saved: &Handle, visit: fn(Stack) -> bool) -> bool {
    saved.push(stack);
    for slot in (0..).step_by(SLOTS_PER_OBJECT as usize) {
        stack.set_top(SAVED);
        (1..=SLOTS_PER_OBJECT).for_each(|offset| stack.get_item(SAVED, slot + offset));
        if stack.kind(OBJECT) == Kind::Nil {
            break;
        }
        if !visit(stack) {
            return false;
        }
    }
    true
}

fn is_unchanged(stack: Stack, saved: &Handle) -> bool {
    all_objects(stack, saved, |stack| {
        if stack.kind(OBJECT) == Kind::Function {
            return (1..).take_while(|&number| stack.push_upvalue(OBJECT, number).is_some()).all(|number| {
                stack.get_item(CONTENTS, number);
                let is_same = stack.same(-1, -2);
                stack.pop(2);
                is_same
            });
        }
        push_metatable_or_nil(stack, OBJECT);
        stack.same(-1, METATABLE) && is_within(stack, OBJECT, CONTENTS) && is_within(stack, CONTENTS, OBJECT)
    })
}

fn is_within(stack: Stack, part: i32, whole: i32) -> bool {
    stack.push_nil();
    while stack.next(part) {
        stack.copy(-2);
        stack.get(whole);
        if !stack.same(-1, -2) {
            return false;
        }
        stack.pop(2);
    }
    true
}

fn restore(stack: Stack, saved: &Handle) {
    all_objects(stack, saved, |stack| {
        if stack.kind(OBJECT) == Kind::Function {
            for number in (1..).take_while(|&number| stack.push_upvalue(OBJECT, number).is_some()) {
                stack.pop(1);
                stack.get_item(CONTENTS, number);
                stack.set_upvalue(OBJECT, number);
            }
            return true;
        }
        stack.set_metatable(OBJECT);
        stack.push_nil();
        while stack.next(OBJECT) {
            stack.pop(1);
            stack.copy(-1);
            stack.push_nil();
            stack.set(OBJECT);
        }
        stack.copy_entries(CONTENTS, OBJECT);
        true
    });
}
