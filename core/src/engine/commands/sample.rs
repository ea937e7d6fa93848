//! Random picks, for SPOP, SRANDMEMBER, HRANDFIELD and ZRANDMEMBER.

use redstep_base::Order;
use redstep_base::chance;

use super::prelude::*;
use crate::engine::random::Random;

/// What one pick costs in memory before its text is counted.
const BYTES_PER_PICK: u64 = 128;

/// `[count [WITHVALUES]]`
pub(super) struct Sample {
    /// A negative count allows repeats.
    count: Option<i64>,
    with_values: bool,
}

impl Sample {
    pub fn parse(mut args: Args, values_option: Option<&str>) -> Result<Self> {
        if values_option.is_none() && args.len() > 1 {
            return Err(SYNTAX);
        }
        let count = (!args.is_empty()).then(|| args.integer_between(-i64::MAX, i64::MAX)).transpose()?;
        let with_values = values_option.is_some_and(|option| args.eat(option));
        args.finish()?;
        if with_values && count.is_some_and(|count| count.abs() > i64::MAX / 2) {
            return Err("ERR value is out of range".into());
        }
        Ok(Self { count, with_values })
    }

    /// Picks among `len` entries. `entry` gives the name and the value at a position.
    pub fn reply(
        &self,
        ctx: &mut Context,
        len: usize,
        entry: &dyn Fn(usize) -> Option<(Bytes, Reply)>,
    ) -> Result<Reply> {
        let positions = match self.count {
            None => return Ok(entry(ctx.engine.random.draw(len)).map(|(name, _)| name).into()),
            Some(count) if count < 0 && len > 0 => {
                ctx.check_reply_size(count.unsigned_abs().saturating_mul(BYTES_PER_PICK))?;
                (count..0).map(|_| ctx.engine.random.draw(len)).collect()
            }
            Some(count) => distinct_positions(&mut ctx.engine.random, to_size(count), len),
        };
        ctx.charge(positions.len() * 16);
        let mut items = Vec::new();
        for (name, value) in positions.into_iter().filter_map(entry) {
            match (self.with_values, ctx.resp3()) {
                (false, _) => items.push(name.into()),
                (true, false) => items.extend([name.into(), value]),
                (true, true) => items.push(Reply::pair(name, value)),
            }
        }
        Ok(Reply::Array(items))
    }
}

/// `count` different positions below `len`, or all of them, in rising order.
pub(super) fn distinct_positions(random: &mut Random, count: usize, len: usize) -> Vec<usize> {
    if count >= len {
        return (0..len).collect();
    }
    if let Some(number) = (count > 0).then(|| chance::pick(subsets(count, len))).flatten() {
        return nth_subset(number, count, len);
    }
    let mut positions = Vec::new();
    if count > len / 4 {
        for position in 0..len {
            if random.below(len - position) < count - positions.len() {
                positions.push(position);
            }
        }
    }
    // Few of many: draws seldom collide.
    while positions.len() < count {
        positions.extend((positions.len()..count).map(|_| random.below(len)));
        positions.order();
        positions.dedup();
    }
    positions
}

/// In how many ways `count` of `len` can be taken. Past what can be chosen, it is only a lower bound.
fn subsets(count: usize, len: usize) -> usize {
    let mut ways = 1usize;
    for taken in 0..count.min(len - count) {
        if ways <= chance::MOST_OUTCOMES {
            ways = ways * (len - taken) / (taken + 1);
        }
    }
    ways
}

/// Subsets are numbered in the order of their positions.
fn nth_subset(mut number: usize, count: usize, len: usize) -> Vec<usize> {
    let mut positions = Vec::new();
    for position in 0..len {
        let Some(others) = (count - positions.len()).checked_sub(1) else { break };
        let with_it = subsets(others, len - position - 1);
        if number < with_it {
            positions.push(position);
        } else {
            number -= with_it;
        }
    }
    positions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_subset_can_be_chosen() {
        let chosen = |pick| chance::scope(Some(&[pick]), || distinct_positions(&mut Random::new(1), 2, 4)).0;
        assert_eq!([0, 1, 2, 3, 4, 5].map(chosen), [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]);
    }

    #[test]
    fn every_position_is_picked_about_equally_often() {
        let mut random = Random::new(1);
        for count in [2, 7] {
            let mut hits = [0_usize; 10];
            for _ in 0..5000 {
                let positions = distinct_positions(&mut random, count, hits.len());
                assert!(positions.len() == count && positions.is_sorted_by(|a, b| a < b));
                positions.into_iter().for_each(|position| hits[position] += 1);
            }
            assert!(hits.iter().all(|hits| hits.abs_diff(count * 500) < 150), "{hits:?}");
        }
    }
}
