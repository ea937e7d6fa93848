//! A stream: its blocks of entries, its groups, and what it remembers of producers.
//!
//! A block is a listpack. It starts with its counts and the field names that its entries may share.
//! Each entry has flags, its ID less the block's, its fields or only their values, and its length.

use super::packed::{Elements, Listpack, Packing};
use super::reader::{Read, Reader, Unreadable, require};
use super::writer::Writer;
use crate::Bytes;
use crate::engine::collections::SortedMap;
use crate::engine::config::Settings;
use crate::engine::values::Stored;
use crate::engine::values::stream::producers::{MOST_RECORDS, MOST_SECONDS, Producers, Retention};
use crate::engine::values::stream::{Block, ConsumerGroup, Pending, Stream, StreamId};

/// A payload's first byte, for each version of the layout.
const KINDS: [u8; 5] = [15, 19, 21, 26, 27];
/// The versions that added each of these.
const WITH_COUNTS: usize = 1;
const WITH_ACTIVITY: usize = 2;
const WITH_PRODUCERS: usize = 3;
const WITH_RELEASES: usize = 4;

/// An entry's flags.
const DELETED: i64 = 1;
const SHARES_NAMES: i64 = 2;

pub(super) fn version(kind: u8) -> Option<usize> {
    KINDS.iter().position(|&known| known == kind)
}

impl Writer {
    fn id(&mut self, id: StreamId) {
        self.number(id.ms);
        self.number(id.sequence);
    }
}

impl Reader<'_> {
    fn id(&mut self) -> Read<StreamId> {
        Ok(StreamId { ms: self.number()?, sequence: self.number()? })
    }

    fn raw_id(&mut self) -> Read<StreamId> {
        Ok(StreamId { ms: self.big_endian(8)?, sequence: self.big_endian(8)? })
    }
}

pub(super) fn write_stream(out: &mut Writer, stream: &Stream) {
    out.raw(&[KINDS[WITH_RELEASES]]);
    // Trimming can leave a block with no entry, which Redis refuses to restore.
    let blocks = || stream.blocks().iter().filter(|(_, block)| block.live > 0);
    out.count(blocks().count());
    for (start, block) in blocks() {
        out.string(&start.to_be_bytes());
        out.string(&pack_block(stream, *start, block));
    }
    out.count(stream.len());
    [stream.last_id, stream.first_id(), stream.max_deleted_id].into_iter().for_each(|id| out.id(id));
    out.number(stream.entries_added as u64);
    out.count(stream.groups().len());
    for (name, group) in stream.groups().iter() {
        out.string(name);
        write_group(out, group);
    }
    write_producers(out, &stream.producers);
}

fn pack_block(stream: &Stream, start: StreamId, block: &Block) -> Vec<u8> {
    let own_entries = || stream.entries().between(&start, &block.last_id).take(block.live as usize);
    let (entries, first) = (own_entries(), own_entries().next());
    let names: Vec<&Bytes> = first.iter().flat_map(|(_, fields)| fields.iter().step_by(2)).collect();
    // Of the deleted entries, only a block's last one still matters, to trimming.
    let ends_deleted = stream.entries().get(&block.last_id).is_none();
    let mut listpack = Listpack::default();
    [entries.len(), ends_deleted.into(), names.len()]
        .into_iter()
        .for_each(|count| listpack.push_integer(count as i64));
    names.iter().for_each(|name| listpack.push(name));
    listpack.push_integer(0);
    let mut push = |flags: i64, id: StreamId, fields: &[Bytes]| {
        let shares_names = fields.iter().step_by(2).eq(names.iter().copied());
        listpack.push_integer(flags | if shares_names { SHARES_NAMES } else { 0 });
        listpack.push_integer(id.ms.wrapping_sub(start.ms) as i64);
        listpack.push_integer(id.sequence.wrapping_sub(start.sequence) as i64);
        if shares_names {
            fields.iter().skip(1).step_by(2).for_each(|value| listpack.push(value));
        } else {
            listpack.push_integer(fields.len() as i64 / 2);
            fields.iter().for_each(|word| listpack.push(word));
        }
        listpack.push_integer(3 + if shares_names { names.len() } else { 1 + fields.len() } as i64);
    };
    entries.for_each(|(id, fields)| push(0, *id, fields));
    if ends_deleted {
        push(DELETED, block.last_id, &[]);
    }
    listpack.finish()
}

fn write_group(out: &mut Writer, group: &ConsumerGroup) {
    out.id(group.last_id);
    out.number(group.entries_read.unwrap_or(-1) as u64);
    out.count(group.pending().len());
    for (id, pending) in group.pending().iter() {
        out.raw(&id.to_be_bytes());
        out.time(pending.delivered_at.unwrap_or(0));
        out.number(pending.deliveries as u64);
    }
    out.count(group.consumers().len());
    for (name, consumer) in group.consumers().iter() {
        out.string(name);
        out.time(consumer.seen_at);
        out.time(consumer.active_at.unwrap_or(u64::MAX));
        out.count(consumer.pending.len());
        consumer.pending.iter().for_each(|(id, ())| out.raw(&id.to_be_bytes()));
    }
    out.count(group.released().count());
    group.released().for_each(|id| out.raw(&id.to_be_bytes()));
}

fn write_producers(out: &mut Writer, producers: &Producers) {
    out.number(producers.retention().seconds as u64);
    out.number(producers.retention().records as u64);
    out.count(producers.all().len());
    for (name, producer) in producers.all().iter() {
        out.string(name);
        out.count(producer.records.len());
        for (name, id) in producer.records.iter() {
            out.string(name);
            out.id(*id);
        }
    }
    out.number(producers.added);
    out.number(producers.duplicates);
}

pub(super) fn read_stream(input: &mut Reader, version: usize, settings: &Settings) -> Read<Stream> {
    let mut stream = Stream::new(settings);
    for _ in 0..input.number()? {
        read_block(input, &mut stream)?;
    }
    require(input.number()? == stream.len() as u64)?;
    stream.last_id = input.id()?;
    // XSETID can go back past deleted entries, but never past one that is there.
    require(Some(stream.last_id) >= stream.top_id())?;
    stream.entries_added = stream.len() as i64;
    if version >= WITH_COUNTS {
        let _first_id = input.id()?;
        (stream.max_deleted_id, stream.entries_added) = (input.id()?, input.number()? as i64);
    }
    for _ in 0..input.number()? {
        let name = input.string()?;
        require(stream.groups().get(&name).is_none())?;
        let group = read_group(input, version, &stream)?;
        stream.put_group(&name, group);
        input.check_room(stream.bytes())?;
    }
    if version >= WITH_PRODUCERS {
        read_producers(input, &mut stream)?;
    }
    Ok(stream)
}

fn read_block(input: &mut Reader, stream: &mut Stream) -> Read<()> {
    let (key, bytes) = (input.string()?, input.string()?);
    let start = Reader::new(&key, 0).raw_id()?;
    require(
        key.len() == 16 && stream.blocks().last().map(|&(start, _)| start).max(stream.top_id()) < Some(start),
    )?;
    let mut elements = Elements::open(&bytes, Packing::Listpack)?;
    let (live, _deleted, name_count) = (elements.integer()?, elements.integer()?, elements.integer()?);
    // Each word is counted before it is read, as a compressed block can hold very many.
    let read_words = |elements: &mut Elements, count: i64| {
        let count = u64::try_from(count).map_err(|_| Unreadable::Malformed)?;
        require(count <= bytes.len() as u64)?;
        input.check_room(count * 32)?;
        (0..count).map(|_| elements.next()).collect::<Read<Vec<Bytes>>>()
    };
    let names = read_words(&mut elements, name_count)?;
    require(elements.integer()? == 0)?;
    let len_before = stream.len();
    require(!elements.is_empty())?;
    while !elements.is_empty() {
        let flags = elements.integer()?;
        let ms = start.ms.wrapping_add_signed(elements.integer()?);
        let id = StreamId { ms, sequence: start.sequence.wrapping_add_signed(elements.integer()?) };
        let fields = if flags & SHARES_NAMES == 0 {
            elements.integer().and_then(|pairs| read_words(&mut elements, pairs.saturating_mul(2)))?
        } else {
            let values = read_words(&mut elements, name_count)?;
            names.iter().cloned().zip(values).flat_map(<[Bytes; 2]>::from).collect()
        };
        elements.integer()?;
        let is_live = flags & DELETED == 0;
        require(id >= start && (!is_live || (!fields.is_empty() && stream.top_id() < Some(id))))?;
        stream.append_to_block(start, id, &fields, is_live);
        input.check_room(stream.bytes())?;
    }
    require(live == (stream.len() - len_before) as i64)
}

fn read_group(input: &mut Reader, version: usize, stream: &Stream) -> Read<ConsumerGroup> {
    let mut group = ConsumerGroup::default();
    group.last_id = input.id()?;
    group.entries_read = if version >= WITH_COUNTS {
        Some(input.number()? as i64).filter(|&read| read >= 0)
    } else {
        stream.added_up_to(group.last_id)
    };
    let mut unowned = SortedMap::default();
    for _ in 0..input.number()? {
        let (id, time, deliveries) = (input.raw_id()?, input.time()?, input.number()? as i64);
        require(unowned.insert(id, (time, deliveries)).is_none())?;
        input.check_room(unowned.len() as u64 * 128)?;
    }
    let mut take = |input: &mut Reader| {
        let id = input.raw_id()?;
        unowned.remove(&id).map(|(time, deliveries)| (id, time, deliveries)).ok_or(Unreadable::Malformed)
    };
    let mut owned = SortedMap::default();
    for _ in 0..input.number()? {
        let (name, seen_at) = (input.string()?, input.time()?);
        let active_at = if version >= WITH_ACTIVITY { input.time()? } else { seen_at };
        require(group.see(&name, seen_at))?;
        group.set_active(&name, Some(active_at).filter(|&at| at != u64::MAX));
        input.check_room(group.bytes())?;
        for _ in 0..input.number()? {
            let (id, time, deliveries) = take(input)?;
            owned.insert(id, Pending::new(&name, time, deliveries));
        }
    }
    // Entries that were delivered together are then claimed in order of ID.
    owned.iter().for_each(|(id, pending)| group.put(*id, pending.clone()));
    for _ in 0..if version >= WITH_RELEASES { input.number()? } else { 0 } {
        let (id, _, deliveries) = take(input)?;
        group.put(id, Pending::released(deliveries));
    }
    require(unowned.is_empty())?;
    Ok(group)
}

fn read_producers(input: &mut Reader, stream: &mut Stream) -> Read<()> {
    let retention = Retention { seconds: input.number()? as i64, records: input.number()? as i64 };
    require(
        (1..=MOST_SECONDS).contains(&retention.seconds) && (1..=MOST_RECORDS).contains(&retention.records),
    )?;
    stream.producers.set_retention(retention);
    for _ in 0..input.number()? {
        let producer = input.string()?;
        for _ in 0..input.number()? {
            let (name, id) = (input.string()?, input.id()?);
            require(stream.producers.find(&producer, &name).is_none())?;
            stream.producers.record(&producer, &name, id);
            input.check_room(stream.bytes())?;
        }
    }
    (stream.producers.added, stream.producers.duplicates) = (input.number()?, input.number()?);
    Ok(())
}
