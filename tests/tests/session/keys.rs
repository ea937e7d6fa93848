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
        assert_eq!(page.key("h").items[1], Item { name: "g".into(), value: "3".into(), changed: true });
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
        assert_eq!((page.screen.keys.total, page.values("list")), (1, vec!["498", "499"]));
    }
}
