use redstep_protocol::*;

use crate::page::{Page, SHOP};

tests! {
    fn a_change_is_marked_for_one_step() {
        let mut page = Page::sandbox();
        page.enter(0, "RPUSH q a 订单\nSET n 1\nINCR n");
        assert_eq!((page.key("n").changed, page.key("n").before.as_deref()), (true, Some("1")));
        assert!(!page.key("q").changed);
        page.enter(0, r#"RPUSH q a "\xff""#);
        let items: Vec<_> = page.key("q").items.iter().map(|item| (&*item.value, item.changed)).collect();
        assert_eq!(items, [("a", false), ("订单", false), ("a", true), (r"\xff", true)]);
        page.enter(0, "DEL n");
        assert_eq!(page.key("n").kind, KeyKind::Missing);
        page.enter(0, "PING");
        assert_eq!(page.screen.keys.total, 1);
    }

    fn waiters_are_listed_in_order_on_a_drawn_queue() {
        let mut page = Page::lesson(SHOP);
        assert_eq!((page.key("jobs").kind, page.key("jobs").drawing), (KeyKind::Missing, Drawing::Queue(4)));
        page.enter(1, "BLPOP jobs 0");
        page.enter(0, "BLPOP jobs 42");
        let waiters: Vec<_> = page.key("jobs").waiters.iter().map(|waiter| (waiter.actor, waiter.until)).collect();
        assert_eq!(waiters, [(Actor::Console(1), None), (Actor::Console(0), Some(START_MS + 42_000.0))]);
    }

    fn listeners_count_what_they_hear() {
        let mut page = Page::sandbox();
        page.enter(0, "PSUBSCRIBE n*");
        page.enter(1, "2 PUBLISH news x");
        assert_eq!((page.key("n*").kind, page.key("n*").waiters[0].heard), (KeyKind::Pattern, 2));
    }

    fn an_expiry_keeps_its_start_and_the_key_goes_on_time() {
        let mut page = Page::sandbox();
        page.enter(0, "SET k 1 EX 10");
        page.send(Request::Tick(4000.0));
        page.enter(0, "INCR k");
        assert_eq!(page.key("k").expiry, Some(Expiry { since: START_MS, at: START_MS + 10_000.0 }));
        page.send(Request::NextTimer);
        assert_eq!(page.key("k").kind, KeyKind::Missing);
    }

    fn hashes_sets_and_sorted_sets_show_their_members() {
        let mut page = Page::sandbox();
        page.enter(0, "SADD s 2 1\nZADD z 2.5 b 1 a\nHSET h f 1 g 2\nHINCRBY h g 1");
        assert_eq!((page.values("s"), page.values("z")), (vec!["1", "2"], vec!["1", "2.5"]));
        assert_eq!(page.key("h").items[1], Item { name: "g".into(), value: "3".into(), changed: true, ..Item::default() });
    }

    fn streams_show_what_is_pending() {
        let mut page = Page::sandbox();
        page.enter(0, "XADD s 1-1 f v\nXGROUP CREATE s g 0\nXREADGROUP GROUP g worker STREAMS s >");
        assert_eq!(page.values("s"), ["f v"]);
        assert_eq!(page.key("s").groups[0].pending, [Pending { id: "1-1".into(), consumer: "worker".into(), deliveries: 1 }]);
    }

    fn flushing_and_swapping_are_followed() {
        let mut page = Page::sandbox();
        page.enter(0, "SET a 1\nSWAPDB 0 3");
        assert_eq!((page.screen.keys.total, page.key("a").db), (1, 3));
        page.enter(0, "FLUSHALL");
        assert_eq!(page.screen.keys.total, 0);
    }

    fn only_what_is_visible_and_changed_is_sent() {
        let mut page = Page::sandbox();
        page.enter(0, r#"EVAL "for i = 10000, 24999 do redis.call('SET', 'k' .. i, i) redis.call('RPUSH', 'list', i) end" 0"#);
        page.enter(0, "100 PING");
        assert_eq!((page.screen.keys.total, page.screen.keys.rows.len()), (15_001, 40));
        let update = page.session.handle(Request::Type { console: 0, text: "INCR k10003".into() });
        let sent = |change: &Change| match change {
            Change::Keys(patch) => patch.rows.iter().flatten().count(),
            Change::Timeline(patch) => patch.rows.iter().flatten().count(),
            Change::Monitor(patch) => patch.rows.iter().flatten().count(),
            Change::ConsoleLines(_, patch) => patch.rows.iter().flatten().count(),
            Change::Journal(journal) => journal.append.len(),
            _ => 1,
        };
        // A status, a key, a step, a MONITOR line, two console lines and two of the journal.
        assert_eq!(update.changes.iter().map(sent).sum::<usize>(), 8);
        assert_eq!(page.session.handle(Request::Tick(0.0)).changes, []);
    }

    fn a_filter_and_scrolling_reach_everything() {
        let mut page = Page::sandbox();
        page.enter(0, r#"EVAL "for i = 0, 499 do redis.call('SET', 'k' .. i, i) redis.call('RPUSH', 'list', i) end" 0"#);
        page.send(Request::FilterKeys("li".into()));
        page.send(Request::ScrollKey { id: page.key("list").id.clone(), first: 498 });
        assert_eq!((page.screen.keys.total, page.key("list").first, page.values("list")[19]), (1, 480, "499"));
    }

    fn a_paged_value_that_shrinks_shows_all_that_is_left() {
        let mut page = Page::sandbox();
        page.enter(0, "RPUSH q a b c\n57 RPUSH q x");
        page.send(Request::ScrollKey { id: page.key("q").id.clone(), first: 40 });
        page.send(Request::Seek(1));
        assert_eq!(page.values("q"), ["a", "b", "c"]);
    }

    fn whatever_is_cut_can_be_read_to_its_end() {
        let mut page = Page::sandbox();
        let long = "订单".repeat(2000) + "end";
        let fields: Vec<_> = (0..60).map(|n| format!("field{n} {n}")).collect();
        page.enter(0, &format!("SET s {long}\nRPUSH l {long}\nHSET h {long} v\nXADD x 1-1 {}", fields.join(" ")));
        let read = |page: &mut Page, key: &str, part: fn(&Item) -> (&String, &Option<Excerpt>)| {
            let Excerpt { id, total, is_open, .. } = part(&page.key(key).items[0]).1.clone().unwrap();
            assert!(!is_open);
            let mut pages = (0..total).step_by(4096).map(|first| {
                page.send(Request::ScrollKey { id: id.clone(), first });
                part(&page.key(key).items[0]).0.clone()
            });
            (pages.next().unwrap(), pages.collect::<Vec<_>>())
        };
        for (key, is_name) in [("s", false), ("l", false), ("h", true)] {
            let (first, rest) = read(&mut page, key, if is_name { |item| (&item.name, &item.name_excerpt) } else { |item| (&item.value, &item.value_excerpt) });
            assert!(long.starts_with(&(first + &rest[0])) && long.ends_with(&rest[1]), "{key}");
        }
        assert_eq!(read(&mut page, "x", |item| (&item.value, &item.value_excerpt)).0, fields.join(", "));

        page.enter(0, "29 XADD x * f v\nXGROUP CREATE x g 0\nXREADGROUP GROUP g worker STREAMS x >");
        let id = page.key("x").groups[0].pending_excerpt.clone().unwrap().id;
        page.send(Request::ScrollKey { id, first: 20 });
        assert_eq!(page.key("x").groups[0].pending.last().unwrap().id, "1700000000000-28");
    }

    fn bits_estimates_places_and_expiring_fields_are_pictured() {
        let mut page = Page::lesson("format = 1\ndraw = [{ key = 'days', as = 'bits', columns = 7 }, { key = 'shops', as = 'points' }]");
        page.enter(0, "GEOADD shops 116.4 39.9 north\nHSET h a 1 b 2\nHEXPIRE h 9 FIELDS 1 b\nPFADD seen a b\nPFADD seen c");
        assert_eq!(page.key("seen").picture, Some(Picture::Estimate { now: 3, before: Some(2) }));
        let expiries: Vec<_> = page.key("h").items.iter().map(|item| item.expires_at).collect();
        assert_eq!((page.values("h"), expiries), (vec!["2", "1"], vec![Some(START_MS + 9000.0), None]));
        let Some(Picture::Points(points)) = &page.key("shops").picture else { panic!() };
        assert!((points[0].0 - 116.4).abs() + (points[0].1 - 39.9).abs() < 1e-4);

        page.enter(0, "SETBIT days 2 1\nSETBIT days 100 1");
        let Some(Picture::Bits { bits, columns: 7, ones: 2, excerpt }) = &page.key("days").picture else { panic!() };
        assert_eq!(bits[100 - excerpt.first as usize], Bit { is_set: true, changed: true });
        assert_eq!((excerpt.first % 7, bits.iter().filter(|bit| bit.is_set).count()), (0, 1));
    }

    fn memory_is_shown_against_its_limit() {
        let mut page = Page::sandbox();
        page.enter(0, "SET a 1");
        assert_eq!((&page.screen.status.memory, page.key("a").usage), (&None, None));
        page.enter(0, "CONFIG SET maxmemory 1000300 maxmemory-policy allkeys-lru\nSET b 1\nSET c 1\nSET d 1\nPING");
        page.send(Request::Advance(2000.0));
        let memory = page.screen.status.memory.clone().unwrap();
        assert_eq!((memory.room, memory.evicted_keys, &*memory.policy), (300.0, 1, "allkeys-lru"));
        assert!(memory.used > 200.0 && memory.used <= memory.room);
        assert_eq!(page.key("d").usage, Some(Usage::IdleSeconds(2)));
    }

    fn the_latest_script_is_known_however_long_ago_it_ran() {
        let mut page = Page::sandbox();
        page.enter(0, "EVAL 'return 1' 0\n150 PING");
        assert_eq!(page.screen.status.latest_script, Some(ScriptId { step: 1, nth: 0 }));
    }
}
