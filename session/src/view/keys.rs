//! The cards of the keys pane.

use std::ops::Range;

use redstep::inspect::{Listeners, Topic};
use redstep::{Bytes, ClientId, Engine};
use redstep_base::collections::SortedMap;
use redstep_course::Lesson;
use redstep_protocol::limits::DRAWN_BYTES;
use redstep_protocol::{Drawing, Expiry, KEY_ITEMS, Key, KeyKind, Usage, Waiter};

use super::excerpts::Scrolled;
use super::items::{describe, groups, items, mark_changes, scrolled_items};
use super::pictures::picture;
use crate::brief;
use crate::history::{Lifetime, Name, State};

/// How many missing keys get a card because someone waits on them, and how many waiters a card lists.
const WAITERS_SHOWN: usize = 200;
/// Keys in a comparison's summary.
const KEYS_SUMMARISED: usize = 30;
const TOPICS: [(Topic, KeyKind); 3] = [
    (Topic::Channel, KeyKind::Channel),
    (Topic::Pattern, KeyKind::Pattern),
    (Topic::Shard, KeyKind::Channel),
];

#[derive(Default)]
pub(crate) struct KeyOptions {
    pub prefix: String,
    pub scrolled: Scrolled,
}

pub(super) struct KeyScene<'a> {
    state: &'a State,
    server: u32,
    before: &'a Engine,
    lesson: Option<&'a Lesson>,
    options: &'a KeyOptions,
    names: SortedMap<Name, Option<Lifetime>>,
    /// The positions that pass the filter: in `names`, and then among each topic's names.
    ranges: Vec<Range<usize>>,
}

impl<'a> KeyScene<'a> {
    pub fn new(
        state: &'a State,
        server: u32,
        before: &'a Engine,
        lesson: Option<&'a Lesson>,
        options: &'a KeyOptions,
    ) -> Self {
        let engine = state.world.engine_of(server);
        let awaited = engine.awaited_keys().take(WAITERS_SHOWN);
        let drawn = lesson
            .filter(|_| server == 0)
            .into_iter()
            .flat_map(Lesson::drawn_keys)
            .filter(|key| !key.contains(['*', '?', '[', '\\']));
        let mut names = state.keyspaces[server as usize].names.clone();
        for name in awaited.chain(drawn.map(|key| (key.into(), 0))) {
            if names.get(&name).is_none() {
                names.insert(name, None);
            }
        }
        // UTF-8 never has the byte 0xff, so only a binary name can sort beyond `last` and still match.
        let first = Bytes::from(options.prefix.as_str());
        let last = Bytes::from([&first[..], &[0xff; 64]].concat());
        let mut ranges = vec![span(&names, &(first.clone(), 0), &(last.clone(), usize::MAX))];
        ranges.extend(TOPICS.map(|(topic, _)| span(engine.topics(topic), &first, &last)));
        Self { state, server, before, lesson, options, names, ranges }
    }

    pub fn len(&self) -> usize {
        self.ranges.iter().map(Range::len).sum()
    }

    /// The row of the first key that the last step changed.
    pub fn first_changed(&self) -> Option<u32> {
        let (keys, touched) = (&self.ranges[0], &self.state.keyspaces[self.server as usize].touched);
        let at = touched
            .iter()
            .take(KEY_ITEMS as usize)
            .filter_map(|(name, ())| self.names.position(name).ok())
            .find(|at| keys.contains(at))?;
        Some((at - keys.start) as u32)
    }

    pub fn card(&self, mut index: usize) -> Option<Key> {
        for (section, range) in self.ranges.iter().enumerate() {
            if index < range.len() {
                let at = range.start + index..range.end;
                let Some(topic) = section.checked_sub(1) else {
                    return self.names.at(at).next().map(|(name, lifetime)| self.key(name, *lifetime));
                };
                let (name, listeners) =
                    self.state.world.engine_of(self.server).topics(TOPICS[topic].0).at(at).next()?;
                return Some(self.channel(topic, name, listeners));
            }
            index -= range.len();
        }
        None
    }

    /// The key whose card, among these rows, has this ID.
    pub fn find(&self, rows: Range<usize>, id: &str) -> Option<Name> {
        let keys = &self.ranges[0];
        let shown = self.names.at(keys.end.min(keys.start + rows.start)..keys.end.min(keys.start + rows.end));
        shown.map(|(name, _)| name).find(|name| self.key(name, None).id == id).cloned()
    }

    fn key(&self, name: &Name, lifetime: Option<Lifetime>) -> Key {
        let (key, db) = (&name.0, name.1);
        let world = &self.state.world;
        let engine = world.engine_of(self.server);
        let drawing = self.lesson.map_or(Drawing::Plain, |lesson| lesson.drawing(key, world.scenario()));
        let until = |client| engine.connection(client)?.deadline().map(|deadline| deadline as f64);
        let waiter = |client: ClientId| {
            Some(Waiter { actor: world.owner_on(self.server, client)?, until: until(client), heard: 0 })
        };
        let mut card = Key {
            db: db as u32,
            evictable: world.may_evict(self.server, db, key),
            drawing,
            changed: self.state.keyspaces[self.server as usize].touched.get(name).is_some(),
            waiters: engine.waiters_on(db, key).take(WAITERS_SHOWN).filter_map(waiter).collect(),
            ..blank(&format!("{}-{db}", self.server), key)
        };
        let old = self.before.databases()[db].get(key).map(|entry| &entry.value).filter(|_| card.changed);
        if let Some(entry) = engine.databases()[db].get(key) {
            (card.kind, card.length) = describe(&entry.value);
            let (scrolled, count) = (&self.options.scrolled, KEY_ITEMS as usize);
            let total = if card.kind == KeyKind::String { 1 } else { card.length as usize };
            let shown = scrolled.page(&card.id, count, total);
            let first = shown.start;
            card.first = first as u32;
            card.items = scrolled_items(&card.id, &entry.value, shown.clone(), scrolled);
            (card.groups, card.groups_excerpt) = groups(&card.id, &entry.value, scrolled);
            let before = if card.changed { old } else { Some(&entry.value) };
            card.picture = picture(&card.id, drawing, (before, &entry.value), shown.clone(), scrolled);
            if engine.memory_use().maxmemory.is_some() {
                let idle = || Some(Usage::IdleSeconds(engine.idle_seconds_of(entry)? as u32));
                card.usage =
                    engine.frequency_of(entry).map(|uses| Usage::Frequency(uses.into())).or_else(idle);
            }
            card.expiry = entry.expires_at.map(|at| Expiry {
                since: lifetime.map_or(world.now(), |lifetime| lifetime.since).min(at) as f64,
                at: at as f64,
            });
            if card.changed {
                let nearby = first.saturating_sub(count)..first + 2 * count;
                let before = old.map(|old| items(old, nearby)).unwrap_or_default();
                mark_changes(&mut card.items, &items(&entry.value, shown), before);
            }
        }
        let old_string =
            old.filter(|old| describe(old).0 == KeyKind::String).and_then(|old| items(old, 0..1).pop());
        card.before =
            old_string.map(|item| item.value).filter(|_| card.items.first().is_none_or(|new| new.changed));
        (card.name, card.name_excerpt) =
            self.options.scrolled.text(format!("{}/key", card.id), &[key], brief::LABEL_BYTES);
        card
    }

    fn channel(&self, topic: usize, name: &Bytes, listeners: &Listeners) -> Key {
        let listener = |&(client, ()): &(ClientId, ())| {
            let actor = self.state.world.owner_on(self.server, client)?;
            Some(Waiter {
                actor,
                until: None,
                heard: self.state.heard.get(&(actor, name.clone())).map_or(0, |heard| *heard),
            })
        };
        let waiters = listeners.iter().take(WAITERS_SHOWN).filter_map(listener).collect();
        Key {
            kind: TOPICS[topic].1,
            length: listeners.len() as u32,
            waiters,
            ..blank(&format!("{}-topic{topic}", self.server), name)
        }
    }
}

fn blank(space: &str, name: &Bytes) -> Key {
    // The digest tells apart names that read alike once they are escaped or cut.
    let digest = sha1_smol::Sha1::from(&name[..name.len().min(DRAWN_BYTES)]).digest().to_string();
    Key {
        id: format!("{space}-{}", &digest[..16]),
        name: brief::value(name),
        db: 0,
        evictable: false,
        kind: KeyKind::Missing,
        drawing: Drawing::Plain,
        length: 0,
        first: 0,
        items: Vec::new(),
        expiry: None,
        changed: false,
        before: None,
        waiters: Vec::new(),
        groups: Vec::new(),
        name_excerpt: None,
        groups_excerpt: None,
        picture: None,
        usage: None,
    }
}

fn span<K: Clone + Ord, V: Clone>(map: &SortedMap<K, V>, first: &K, last: &K) -> Range<usize> {
    let position = |key| map.position(key).unwrap_or_else(|at| at);
    position(first)..position(last)
}

/// The first keys, each with its value on one line.
pub(crate) fn summarise_keys(state: &State) -> Vec<String> {
    let summary = |server: u32, (key, db): &Name| {
        let value = &state.world.engine_of(server).databases()[*db].get(key)?.value;
        let items = items(value, 0..KEY_ITEMS as usize).into_iter();
        let items: Vec<_> = items
            .map(|item| if item.name.is_empty() { item.value } else { item.name + ": " + &item.value })
            .collect();
        let (kind, length) = describe(value);
        let more = if length > KEY_ITEMS { ", …" } else { "" };
        let shown =
            if kind == KeyKind::String { items.concat() } else { format!("[{}{more}]", items.join(", ")) };
        let place = match server {
            _ if state.world.database() == Some(server) => "db: ".into(),
            _ if state.world.server_count() > 1 => format!("{}: ", state.world.server_name(server)),
            _ => String::new(),
        };
        Some(brief::label(&format!("{place}{} = {shown}", brief::value(key))))
    };
    let names = state
        .keyspaces
        .iter()
        .zip(0..)
        .flat_map(|(keys, server)| keys.names.iter().map(move |(name, _)| (server, name)));
    names.filter_map(|(server, name)| summary(server, name)).take(KEYS_SUMMARISED).collect()
}
