//! Which registers of a waiting Lua function can still be read. What the others hold makes no difference.
//!
//! It errs towards live: it counts every register that an instruction may read, and only those that
//! it is sure to write. A register that a closure has captured is reached through that closure.

/// One bit for each register.
pub(super) type Registers = u128;

pub(super) const ALL: Registers = Registers::MAX;
/// A longer function is not worth the analysis.
const LONGEST_CODE: usize = 2_000;

#[derive(Clone, Copy, Default)]
struct Effect {
    reads: Registers,
    writes: Registers,
    /// The instructions that may follow.
    next: [Option<usize>; 2],
}

/// The registers that may be read from instruction `position` on, before they are written.
/// `captures` gives the number of upvalues of the function's nth child.
pub(super) fn live_at(
    code: &[u32],
    frame_size: u8,
    position: usize,
    captures: &dyn Fn(usize) -> usize,
) -> Registers {
    if code.len() > LONGEST_CODE || u32::from(frame_size) >= Registers::BITS {
        return ALL;
    }
    // Only what can be reached is decoded, since some words among the instructions are operands.
    let (mut effects, mut pending) = (vec![None; code.len()], vec![position]);
    while let Some(at) = pending.pop() {
        if effects[at].is_none() {
            pending.extend(effects[at].insert(effect(code, at, captures)).next.into_iter().flatten());
        }
    }
    let (mut live, mut has_grown) = (vec![0; code.len()], true);
    while std::mem::take(&mut has_grown) {
        for (at, effect) in effects.iter().enumerate().rev() {
            let Some(Effect { reads, writes, next }) = *effect else { continue };
            let after = next.into_iter().flatten().fold(0, |all, next| all | live[next]);
            let before = reads | after & !writes;
            has_grown |= std::mem::replace(&mut live[at], before) != before;
        }
    }
    live[position]
}

fn effect(code: &[u32], at: usize, captures: &dyn Fn(usize) -> usize) -> Effect {
    let word = code[at];
    let (a, b, c, wide) = (word >> 6 & 0xff, word >> 23, word >> 14 & 0x1ff, (word >> 14) as usize);
    // An operand that names a constant is past every register.
    let from = |first| ALL.checked_shl(first).unwrap_or(0);
    let span = |first, count| from(first) & !from(first + count);
    let one = |register| span(register, 1);
    // A count of 0 means "up to the top of the stack".
    let open = |first, count| if b == 0 { from(first) } else { span(first, count) };
    let (next, skip, jump) = (Some(at + 1), Some(at + 2), (at + 1 + wide).checked_sub(131_071));
    let (reads, writes, next) = match word & 0x3f {
        // MOVE UNM NOT LEN
        0 | 18..=20 => (one(b), one(a), [next, None]),
        // LOADK GETUPVAL GETGLOBAL NEWTABLE
        1 | 4 | 5 | 10 => (0, one(a), [next, None]),
        // LOADBOOL
        2 => (0, one(a), [if c == 0 { next } else { skip }, None]),
        // LOADNIL
        3 => (0, span(a, b + 1 - a), [next, None]),
        // GETTABLE, arithmetic
        6 | 12..=17 => (one(b) | one(c), one(a), [next, None]),
        // SETGLOBAL SETUPVAL
        7 | 8 => (one(a), 0, [next, None]),
        // SETTABLE
        9 => (one(a) | one(b) | one(c), 0, [next, None]),
        // SELF
        11 => (one(b) | one(c), span(a, 2), [next, None]),
        // CONCAT
        21 => (span(b, c + 1 - b), one(a), [next, None]),
        // JMP
        22 => (0, 0, [jump, None]),
        // EQ LT LE
        23..=25 => (one(b) | one(c), 0, [next, skip]),
        // TEST
        26 => (one(a), 0, [next, skip]),
        // TESTSET
        27 => (one(b), 0, [next, skip]),
        // CALL TAILCALL
        28 | 29 => (open(a, b), span(a, c.saturating_sub(1)), [next, None]),
        // RETURN
        30 => (open(a, b.saturating_sub(1)), 0, [None, None]),
        // FORLOOP FORPREP
        31 | 32 => (span(a, 3), 0, [next, jump]),
        // TFORLOOP
        33 => (span(a, 3), span(a + 3, c), [next, skip]),
        // SETLIST
        34 => (open(a, b + 1), 0, [if c == 0 { skip } else { next }, None]),
        // CLOSURE, followed by a MOVE or GETUPVAL for each upvalue
        36 => {
            let operands = &code[at + 1..][..captures(wide)];
            let captured =
                operands.iter().filter(|&word| word & 0x3f == 0).fold(0, |all, word| all | one(word >> 23));
            (captured, one(a), [Some(at + 1 + operands.len()), None])
        }
        // CLOSE VARARG
        _ => (0, 0, [next, None]),
    };
    Effect { reads, writes, next }
}
