use redstep_protocol::*;

use crate::page::{Page, SHOP};

tests! {
    fn going_back_undoes_keys_properties_and_consoles() {
        let mut page = Page::lesson(SHOP);
        page.steps(&[0, 1, 0, 1]);
        page.enter(0, "GET stock");
        assert_eq!(page.screen.properties[0].broken_at, Some(4));
        assert!(page.screen.timeline.rows[3].broke);
        page.send(Request::Seek(3));
        assert_eq!((page.values("stock"), page.screen.properties[0].holds), (vec!["0"], Some(true)));
        assert_eq!((page.lines(0).len(), page.screen.monitor.total, page.screen.timeline.total), (0, 3, 5));
    }

    fn acting_in_the_past_branches_and_the_future_can_be_restored() {
        let mut page = Page::lesson(SHOP);
        page.steps(&[0, 1, 0, 1]);
        page.send(Request::Seek(1));
        page.steps(&[1]);
        assert_eq!((page.screen.status.length, page.screen.status.branches.len()), (4, 0));
        page.send(Request::Crash(1));
        assert_eq!(page.screen.status.branches, [Branch { fork: 2, length: 4 }]);
        page.send(Request::RestoreBranch(0));
        assert_eq!(page.values("stock"), ["-1"]);
        assert_eq!(page.screen.status.branches, [Branch { fork: 2, length: 3 }]);
    }

    fn a_refused_action_abandons_nothing() {
        let mut page = Page::lesson(SHOP);
        page.send(Request::Crash(0));
        page.steps(&[1]);
        page.send(Request::Back);
        assert!(page.refusal(Request::StepClient(0)).contains("Buyer A"));
        assert_eq!(page.screen.status.length, 2);
    }

    fn reset_can_be_undone() {
        let mut page = Page::sandbox();
        page.enter(0, "SET k v");
        page.send(Request::Reset);
        assert_eq!((page.screen.keys.total, page.screen.status.length), (0, 0));
        page.send(Request::RestoreBranch(0));
        assert_eq!(page.values("k"), ["v"]);
    }

    fn the_clock_stands_still_in_the_past() {
        let mut page = Page::sandbox();
        page.enter(0, "PING");
        page.send(Request::Tick(700.0));
        page.send(Request::Back);
        page.send(Request::Tick(5000.0));
        assert_eq!(page.screen.status.now, START_MS);
        page.send(Request::Step);
        assert_eq!(page.screen.status.now, START_MS + 700.0);
    }

    fn a_script_is_walked_with_its_locals_calls_and_keys() {
        let mut page = Page::lesson(SHOP);
        page.send(Request::Variant(1));
        page.steps(&[0]);
        let script = page.screen.timeline.rows[0].script.unwrap();
        assert!(page.screen.monitor.rows.iter().all(|line| line.script == Some(script)));
        page.send(Request::OpenTrace(script));
        let trace = page.screen.trace.clone().unwrap();
        assert_eq!((trace.keys, trace.actor), (vec![r#""stock""#.into()], Some(Actor::Client(0))));
        page.send(Request::SeekTrace(2));
        let moment = page.screen.moment.clone();
        assert_eq!((moment.line, &*moment.locals[0].value, &*moment.calls[0].lua), (3, "1", r#""1""#));
        assert_eq!(page.values("stock"), ["1"]);
        page.send(Request::SeekTrace(3));
        assert_eq!((page.values("stock"), page.key("stock").changed), (vec!["0"], true));
        page.send(Request::SeekTrace(u32::MAX));
        assert_eq!(page.screen.moment.end.as_ref().unwrap().reply, "(integer) 1");
        page.steps(&[1]);
        assert_eq!(page.screen.trace, None);
    }

    fn each_script_of_a_transaction_has_its_trace_and_an_error_its_line() {
        let mut page = Page::sandbox();
        page.enter(0, "MULTI\nEVAL \"return 1\" 0\nEVAL \"local a = 1\\nreturn missing\" 0\nEXEC");
        page.send(Request::OpenTrace(ScriptId { step: 4, nth: 1 }));
        page.send(Request::SeekTrace(u32::MAX));
        assert_eq!((page.screen.moment.line, page.screen.moment.end.as_ref().unwrap().error), (2, true));
        page.refusal(Request::OpenTrace(ScriptId { step: 2, nth: 0 }));
    }
}
