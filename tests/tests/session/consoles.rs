use redstep_protocol::*;

use crate::page::{Page, SHOP};

const ENDLESS: &str = r#"EVAL "while true do end" 0"#;

tests! {
    fn one_console_blocks_and_another_wakes_it() {
        let mut page = Page::sandbox();
        assert_eq!(page.enter(0, "BLPOP orders 0"), "redstep> BLPOP orders 0");
        assert_eq!(page.screen.consoles[0].state, ConsoleState::Waiting);
        assert_eq!(page.enter(1, "RPUSH orders 1001"), "(integer) 1");
        assert_eq!(page.lines(0)[1..], [r#"1) "orders""#, r#"2) "1001""#]);
        assert_eq!(page.screen.consoles[0].state, ConsoleState::Ready);
        let arrows: Vec<_> = page.screen.timeline.rows[1].arrows.iter().map(|arrow| (arrow.to, &*arrow.label)).collect();
        assert_eq!(arrows, [(Actor::Console(1), "1"), (Actor::Console(0), r#"["orders", "1001"]"#)]);
    }

    fn ctrl_c_leaves_a_subscription() {
        let mut page = Page::sandbox();
        page.enter(0, "SUBSCRIBE news");
        assert_eq!(page.screen.consoles[0].state, ConsoleState::Subscribed);
        page.send(Request::Interrupt(0));
        assert_eq!(page.enter(0, "PUBLISH news x"), "(integer) 0");
    }

    fn the_prompt_shows_the_database_and_the_transaction() {
        let mut page = Page::sandbox();
        page.enter(0, "SELECT 2\nMULTI");
        assert_eq!(page.screen.consoles[0].prompt, "redstep[2](TX)> ");
    }

    fn a_timeout_comes_with_real_time_and_is_no_step() {
        let mut page = Page::sandbox();
        page.enter(0, "BLPOP q 1");
        page.send(Request::Tick(600.0));
        page.send(Request::Tick(600.0));
        assert_eq!((page.lines(0).last().unwrap().as_str(), page.screen.status.length), ("(nil)", 1));
    }

    fn an_endless_script_is_busy_and_can_be_killed() {
        let mut page = Page::lesson(SHOP);
        page.enter(0, ENDLESS);
        assert_eq!(page.screen.status.busy, Some(Actor::Console(0)));
        page.enter(1, "PING");
        page.send(Request::NextTimer);
        assert!(page.lines(1)[1].starts_with("(error) BUSY"));
        assert_eq!(page.enter(1, "SCRIPT KILL"), "OK");
        assert!(page.lines(0)[1].starts_with("(error) ERR Script killed by user"));
    }

    fn shutdown_starts_again_from_the_setup() {
        let mut page = Page::lesson(SHOP);
        page.enter(0, "SET stock 9\nSET other 1\nSHUTDOWN NOSAVE");
        assert_eq!(page.enter(0, "MGET stock other"), "2) (nil)");
        assert_eq!(page.values("stock"), ["1"]);
        assert_eq!(page.export(Format::RedisCli), "SET stock 1\nMGET stock other\n");
    }

    fn a_pasted_transcript_runs_only_its_commands() {
        let mut page = Page::sandbox();
        page.enter(0, "127.0.0.1:6379> INCR n\r\n(integer) 7\r\n127.0.0.1:6379> 2 INCR n\r\n(integer) 8\r\n");
        assert_eq!((page.values("n"), page.screen.status.length), (vec!["3"], 3));
    }

    fn a_monitor_log_replays_with_a_client_for_each_address() {
        let mut page = Page::sandbox();
        page.enter(0, concat!(
            "1798214632.000000 [0 127.0.0.1:1] \"BLPOP\" \"q\" \"0\"\n",
            "1798214634.500000 [0 127.0.0.1:2] \"EVAL\" \"return redis.call('rpush','q','a')\" \"0\"\n",
            "1798214634.500100 [0 lua] \"rpush\" \"q\" \"a\"\n",
        ));
        assert_eq!(page.lines(0).last().unwrap(), r#"2) "a""#);
        assert_eq!(page.screen.status.now, START_MS + 2500.0);
        assert_eq!(page.enter(1, "EXISTS q"), "(integer) 0");
    }

    fn a_blog_s_transcript_runs_as_meant_and_says_what_was_skipped() {
        let mut page = Page::sandbox();
        page.enter(0, "[2]> SUBSCRIBE c\n1) \"subscribe\"\n^C\n[2]> RPUSH q a # 从右边加入\n(integer) 1\n");
        assert_eq!((page.values("q"), &*page.screen.consoles[0].prompt), (vec!["a"], "redstep[2]> "));
        assert!(page.last_line(0).aside.as_ref().unwrap().en.contains("# 从右边加入"));
    }

    fn a_paste_that_is_stopped_says_how_much_did_not_run() {
        let mut page = Page::sandbox();
        page.start(Request::Type { console: 0, text: "1000000000 INCR n\nPING\nPING".into() });
        page.send(Request::Cancel);
        assert!(page.last_line(0).aside.as_ref().unwrap().en.contains("left: 2"));
    }

    fn bare_lua_is_offered_as_a_script() {
        let mut page = Page::sandbox();
        let offer = page.send(Request::Type { console: 0, text: "```lua\r\nlocal n = 1\r\nreturn n\r\n```".into() });
        assert_eq!((offer, page.screen.status.length), (Some(Change::LuaPasted("local n = 1\nreturn n\n".into())), 0));
    }

    fn eval_takes_a_script_from_the_editor() {
        let mut page = Page::lesson(SHOP);
        assert_eq!(page.enter(0, "redis-cli --eval buy.lua stock"), "(integer) 1");
        assert_eq!(page.values("stock"), ["0"]);
    }

    fn mistakes_and_chinese_get_words_beside_them() {
        let mut page = Page::sandbox();
        assert_eq!(page.enter(0, "SET k \"open"), "Invalid argument(s)");
        assert_eq!((page.last_line(0).kind, page.screen.status.length), (LineKind::Note, 0));
        page.enter(0, r#"EVAL "return KEYs[1]" 0"#);
        assert!(page.last_line(0).aside.as_ref().unwrap().en.contains("KEYS"));
        assert_eq!(page.enter(0, "ECHO 中"), r#""\xe4\xb8\xad""#);
        assert_eq!(page.last_line(0).aside, Some(Text::same("\"中\"")));
    }

    fn clearing_and_closing_hide_lines() {
        let mut page = Page::sandbox();
        page.enter(0, "PING\nCLEAR");
        assert!(page.lines(0).is_empty());
        page.enter(1, "PING");
        page.send(Request::CloseConsole(1));
        assert_eq!(page.screen.consoles.iter().map(|console| console.id).collect::<Vec<_>>(), [0]);
        page.send(Request::Back);
        assert_eq!(page.lines(1), ["redstep> PING", "PONG"]);
    }

    fn a_long_paste_runs_in_slices_and_can_be_stopped() {
        let mut page = Page::sandbox();
        page.start(Request::Type { console: 0, text: "1000000000 INCR n".into() });
        assert!(page.session.has_work() && page.screen.status.pending > 0);
        page.send(Request::Cancel);
        assert_eq!(page.values("n"), [page.screen.status.length.to_string()]);
    }

    fn a_huge_reply_is_cut_with_a_note() {
        let mut page = Page::sandbox();
        page.enter(0, "SETRANGE big 5000000 x\nGET big");
        assert!(page.lines(0).last().unwrap().len() <= limits::DRAWN_BYTES + 3);
        assert!(page.last_line(0).aside.as_ref().unwrap().en.contains("only the start"));
    }

    fn a_flood_of_messages_is_cut_with_a_note() {
        let mut page = Page::sandbox();
        page.enter(0, "SUBSCRIBE c");
        page.enter(1, r#"EVAL "for i = 1, 500 do redis.call('PUBLISH', 'c', ('x'):rep(10000)) end" 0"#);
        assert!(page.last_line(0).aside.as_ref().unwrap().en.starts_with("More messages"));
        assert!(page.screen.monitor.rows.last().unwrap().text.ends_with(r#"x...""#));
    }

    fn keys_complete() {
        let mut page = Page::sandbox();
        page.enter(0, "MSET user:1 a user:2 b other c");
        let Some(Change::Assist(assist)) = page.send(Request::Assist { console: 0, line: "get us".into() }) else { panic!() };
        assert_eq!(assist.completions.iter().map(|line| line.trim()).collect::<Vec<_>>(), ["get user:1", "get user:2"]);
    }
}
