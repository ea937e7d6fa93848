use redstep_protocol::*;

use crate::page::{Page, SHOP};

fn open(run: &str) -> Request {
    Request::Open(Open { run: Some(run.into()), ..Open::default() })
}

fn busy_page() -> Page {
    let mut page = Page::lesson(SHOP);
    page.steps(&[0, 0]);
    page.send(Request::Seek(1));
    page.steps(&[1, 0, 1]);
    page.send(Request::Tick(1234.0));
    page.enter(0, "SET 名 \"a\\x00\\xff 'b'\" EX 9\nredis-cli --eval buy.lua stock\nEVAL \"return\n1\" 0");
    page.enter(1, "SUBSCRIBE c");
    page.send(Request::Interrupt(1));
    page.send(Request::Back);
    page
}

tests! {
    fn the_journal_brings_everything_back() {
        let page = busy_page();
        let mut resumed = Page::resume(Some(SHOP), &page.saved());
        assert_eq!(resumed.journal, page.journal);
        resumed.send(Request::Step);
        resumed.send(Request::Back);
        assert_eq!(resumed.screen, page.screen);
    }

    fn a_link_outlives_changes_to_its_lesson() {
        let mut page = busy_page();
        let link = page.export(Format::Link);
        assert!(link.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)));
        let changed = SHOP.replace("client:decr", "client:incr");
        for lesson in [None, Some(SHOP), Some(&*changed)] {
            let opened = Page::resume(lesson, &link);
            assert_eq!((&opened.screen.monitor, &opened.screen.lines), (&page.screen.monitor, &page.screen.lines));
            assert_eq!(opened.screen.choices.name, "shop");
        }
    }

    fn sample_links_still_open() {
        let shop = Page::resume(None, include_str!("links/v1-shop.txt"));
        assert_eq!((shop.values("stock"), shop.screen.properties[0].broken_at), (vec!["-1"], Some(4)));
        assert_eq!(shop.values("名"), [r"a\x00\xff 'b'"]);
        assert_eq!((shop.screen.status.position, shop.screen.status.now), (8, START_MS + 1234.0));
        let saved = Page::resume(None, include_str!("links/v1-journal.txt"));
        assert_eq!(saved.screen.monitor, shop.screen.monitor);
        assert_eq!(saved.screen.status.branches, [Branch { fork: 1, length: 2 }]);
    }

    fn damaged_and_newer_runs_are_refused_and_overwrite_nothing() {
        let mut page = busy_page();
        let (link, saved, screen) = (page.export(Format::Link), page.saved(), page.screen.clone());
        for at in (3..link.len() - 1).step_by(11) {
            let other = if &link[at..=at] == "A" { "g" } else { "A" };
            assert!(page.refusal(open(&link[..at])).contains("damaged"));
            let mut reader = Page::sandbox();
            // A changed bit that deflate does not use is no damage.
            if reader.start(open(&[&link[..at], other, &link[at + 1..]].concat())).is_none() {
                assert_eq!(reader.screen.model, screen.model);
            }
        }
        assert!(page.refusal(open(saved.rsplit_once('\n').unwrap().0)).contains("end is missing"));
        assert!(page.refusal(open(&saved.replace("\nstep 1", "\nstep one"))).contains("at line"));
        assert!(page.refusal(open(&link.replacen("v1-", "v2-", 1))).contains("newer version"));
        assert!(page.refusal(open(&saved.replacen("run 1", "run 2", 1))).contains("newer version"));
        assert!(page.refusal(open(&"v".repeat(limits::LINK_CHARS + 1))).contains("too large"));
        assert_eq!((page.saved(), page.screen), (saved, screen));
    }

    fn saved_text_may_have_crlf_and_a_byte_order_mark() {
        let page = busy_page();
        let resaved = format!("\u{feff}{}\r\n\r\n", page.saved().replace('\n', "\r\n"));
        assert_eq!(Page::resume(Some(SHOP), &resaved).journal, page.journal);
    }

    fn a_held_run_waits_at_its_start_with_nothing_lost() {
        let page = busy_page();
        let mut held = Page::open(Open { run: Some(page.saved()), hold: true, ..Open::default() });
        assert_eq!((held.screen.status.position, held.screen.timeline.total), (0, page.screen.status.length));
        held.send(Request::Seek(page.screen.status.position));
        assert_eq!(held.screen.monitor, page.screen.monitor);
    }

    fn a_step_that_cannot_be_replayed_ends_the_replay() {
        let saved = busy_page().saved().replace("\nfork 1\nstep 1", "\nfork 1\nstep 77");
        let mut page = Page::sandbox();
        assert!(page.refusal(open(&saved)).contains("before step 2"));
        assert_eq!(page.enter(0, "GET stock"), r#""1""#);
    }

    fn the_clock_resumes_where_it_was() {
        let mut page = Page::sandbox();
        page.enter(0, "SET k v EX 1");
        page.send(Request::Tick(900.0));
        assert_eq!(Page::resume(None, &page.saved()).enter(0, "PTTL k"), "(integer) 100");
    }

    fn an_export_runs_on_one_connection() {
        let mut page = Page::lesson(SHOP);
        page.enter(0, "BLPOP q 0");
        page.enter(1, "WATCH stock\nMULTI\nDECR stock");
        page.enter(2, "SET stock 5 EX 60\nRPUSH q \"a b\"\nSUBSCRIBE c");
        page.enter(1, "EXEC\nSELECT 1\nMULTI\nINCR n");
        page.send(Request::Advance(1500.0));
        page.enter(1, "EXEC\nBLPOP never 0");
        let expected = "SET stock 1\nSET stock 5 EX 60\nRPUSH q \"a b\"\nBLPOP q 0\n\
                        BLPOP redstep:sleep 1.500\nSELECT 1\nMULTI\nINCR n\nEXEC\n";
        assert_eq!(page.export(Format::RedisCli), expected);
    }
}
