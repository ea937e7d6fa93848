//! Removing entries, and what becomes of the groups' references to them.

use super::{Stream, StreamId};
use crate::Bytes;

/// What to trim a stream to.
#[derive(Clone, Copy)]
pub enum Threshold {
    MaxLen(u64),
    MinId(StreamId),
}

/// What to do about the groups that have not yet acknowledged an entry.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum References {
    /// The entry goes, and stays pending.
    #[default]
    Keep,
    Delete,
    /// The entry stays.
    Respect,
}

impl Stream {
    /// Deals with the groups' references to an entry, and says whether it may go.
    pub fn release(&mut self, id: StreamId, references: References) -> bool {
        let mut groups = self.groups.iter();
        match references {
            References::Keep => true,
            References::Respect => {
                groups.all(|(_, group)| id <= group.last_id && group.pending().get(&id).is_none())
            }
            References::Delete => {
                let holders = groups.filter(|(_, group)| group.pending().get(&id).is_some());
                for name in holders.map(|(name, _)| name.clone()).collect::<Vec<Bytes>>() {
                    self.with_group(&name, |_, group| group.acknowledge(id));
                }
                true
            }
        }
    }

    /// Removes an entry as XDEL does, and says whether it was there.
    pub fn delete(&mut self, id: StreamId) -> bool {
        let Some(start) = self.remove(id) else { return false };
        self.drop_if_empty(start);
        self.max_deleted_id = self.max_deleted_id.max(id);
        true
    }

    /// Removes old entries and counts them. An approximate trim has a limit, and stops at a block's edge.
    pub fn trim(&mut self, threshold: Threshold, approximate: Option<u64>, references: References) -> usize {
        let (blocks, len_before) = (self.blocks.clone(), self.len());
        for &(start, block) in blocks.iter() {
            let (len, removed) = (self.len() as u64, (len_before - self.len()) as u64);
            let (is_done, is_all_old) = match threshold {
                Threshold::MaxLen(most) => (len <= most, len.saturating_sub(block.live) >= most),
                Threshold::MinId(least) => (false, block.last_id < least),
            };
            let must_keep_block = !is_all_old && references == References::Keep;
            if is_done || approximate.is_some_and(|limit| must_keep_block || removed + block.live > limit) {
                break;
            }
            let mut from = start;
            for _ in 0..block.live {
                let Some(&(id, _)) = self.entries.between(&from, &StreamId::MAX).next() else { break };
                match threshold {
                    Threshold::MaxLen(most) if self.len() as u64 <= most => break,
                    Threshold::MinId(least) if id >= least => break,
                    _ if self.release(id, references) => drop(self.remove(id)),
                    _ => {}
                }
                from = id.next().unwrap_or(id);
            }
            // Redis keeps a block that it has only looked into, even if nothing is left there.
            if !is_all_old {
                break;
            }
            self.drop_if_empty(start);
        }
        len_before - self.len()
    }

    /// Gives the start of the block that had the entry.
    fn remove(&mut self, id: StreamId) -> Option<StreamId> {
        self.bytes -= super::entry_bytes(&self.entries.remove(&id)?);
        let &(start, _) = self.blocks.between(&StreamId::MIN, &id).next_back()?;
        self.blocks.get_mut(&start)?.live -= 1;
        Some(start)
    }

    fn drop_if_empty(&mut self, start: StreamId) {
        if self.blocks.get(&start).is_some_and(|block| block.live == 0) {
            self.blocks.remove(&start);
        }
    }
}
