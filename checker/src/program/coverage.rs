//! Which lines of the programs have yet to run.

use std::cell::RefCell;

use redstep_base::fingerprint::Fingerprint;
use redstep_lua::{Observer, Stack, Vm};

// Lua's line hook is a plain function, so it finds the running program's lines here.
thread_local!(static UNSEEN: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) });

/// For the fingerprint of each program's source, its lines that have not run, in rising order.
#[derive(Default)]
pub(super) struct Coverage(RefCell<Vec<(Fingerprint, Vec<u32>)>>);

impl Coverage {
    pub fn add(&self, source: Fingerprint, lines: Vec<u32>) {
        let mut programs = self.0.borrow_mut();
        if programs.iter().all(|(other, _)| *other != source) {
            programs.push((source, lines));
        }
    }

    pub fn unseen(&self, source: Fingerprint) -> Vec<u32> {
        let programs = self.0.borrow();
        programs
            .iter()
            .find(|(other, _)| *other == source)
            .map(|(_, lines)| lines.clone())
            .unwrap_or_default()
    }

    /// Does `work`, which runs a program, and strikes out the lines that it comes to.
    pub fn watch<T>(&self, vm: &Vm, source: Fingerprint, work: impl FnOnce() -> T) -> T {
        let mut programs = self.0.borrow_mut();
        let Some((_, lines)) =
            programs.iter_mut().find(|(other, lines)| *other == source && !lines.is_empty())
        else {
            return work();
        };
        UNSEEN.set(std::mem::take(lines));
        vm.observe(Some(Observer::Lines(strike_out)));
        let result = work();
        vm.observe(None);
        *lines = UNSEEN.take();
        result
    }
}

fn strike_out(stack: Stack, line: u32) {
    UNSEEN.with_borrow_mut(|lines| {
        if let Ok(position) = lines.binary_search(&line)
            && stack.frame(0).is_some_and(|frame| frame.source() == b"=program")
        {
            lines.remove(position);
        }
    });
}
