use std::collections::BTreeSet;

use redstep_protocol::{ClientState, Verdict};

use super::{Run, always, finally, verdict};

const DATABASE: &str = "[database]\nstock = 1\n";

tests! {
    fn the_database_holds_text_and_says_whether_a_write_happened() {
        let program = "print(db:get('stock'), db:get('none'), db:set('n', 2.5), db:get('n'), db:delete('n'), db:delete('n'))
            print(db:set_if('stock', 2, 0), db:set_if('stock', 1, 0), db:set_if('new', nil, 'a'), db:set_if('new', nil, 'b'))";
        let mut run = Run::new(DATABASE, &[program]);
        run.make("run A");
        assert_eq!(run.printed(0), "1 nil true 2.5 true false false true true false");
        assert!(run.holds("db:get('stock') == '0' and db:get('new') == 'a' and db:get('n') == nil and redis.call('DBSIZE') == 0"));
        assert!(run.holds("queries() == 10 and queries('get') == 3 and queries('set_if') == 4"));
    }

    fn a_conditional_update_prevents_overselling() {
        let head = format!("{DATABASE}{}", always("count('sale') <= 1"));
        let racy = "if db:get('stock') == '1' then db:set('stock', 0) record('sale') end";
        assert_eq!(verdict(&head, &[racy; 2]), Verdict::Broken);
        assert_eq!(verdict(&head, &["if db:set_if('stock', 1, 0) then record('sale') end"; 2]), Verdict::Safe);
    }

    fn states_that_differ_only_in_the_number_of_queries_stay_apart_when_a_property_counts_them() {
        let programs = ["while db:get('stock') == '1' do end", "db:set('stock', 0)"];
        assert_eq!(verdict(DATABASE, &programs), Verdict::Safe);
        assert_eq!(verdict(&format!("{DATABASE}{}", always("queries('get') < 4")), &programs), Verdict::Broken);
    }

    fn mistakes_name_their_cause() {
        for (head, program, cause) in [
            ("", "db:get('k')", "no database"),
            (DATABASE, "db.get('k')", "with a colon"),
            (DATABASE, "db:set('k')", "not nil"),
            ("", "choose()", "something to choose"),
            ("", "spawn(1)", "needs a function"),
            ("", "while true do spawn(function() sleep(1) end) end", "32 threads"),
            ("[[server]]\nname = 'a'", "connect('b')", "no server \"b\""),
            (super::REPLICATED, "connect('127.0.0.1', 6379)", "name of a server"),
        ] {
            let card = Run::new(head, &[&format!("\n\n{program}")]).world.card(0);
            assert!(card.state == ClientState::Failed && card.detail.en.contains(cause), "{card:?}");
            assert_eq!(card.line, 2, "{program}");
        }
    }

    fn older_programs_keep_their_own_variables_and_addresses() {
        let program = "token = token or 'mine' db = (db or 0) + 1 print(token, db, Redis.connect('redis'):ping())";
        let mut run = Run::new("", &[program]);
        run.make("run A");
        assert_eq!(run.printed(0), "mine 1 PONG");
        assert_eq!(run.world.holds("queries = (queries or 0) + 1 return queries == 1"), Ok(true));
        let mut named = Run::new("[[server]]\nname = 'a'", &["print(connect('127.0.0.1', 6379):ping())"]);
        assert_eq!(named.make("run A"), ["PONG"]);
    }

    fn no_two_tokens_are_alike() {
        let run = Run::new("", &["for _ = 1, 50 do print(token()) end"; 4]);
        let tokens: BTreeSet<_> = (0..4).flat_map(|client| run.world.card(client).printed).collect();
        assert_eq!(tokens.len(), 200);
    }

    fn choose_gives_the_value_itself_and_the_finder_tries_each() {
        let program = "local t = {} print(choose('a', t, nil) == t) client:set('n', choose(1, 2, 3) * choose(1, 10))";
        let mut run = Run::new("", &[program]);
        assert_eq!(run.world.card(0).threads[0].options, ["\"a\"", "{}", "nil"]);
        assert!(run.attempt("step A").unwrap_err().contains("\"a\", {}, nil"));
        run.make("choose A: {}; choose A: 2; play");
        assert_eq!(run.printed(0), "true");
        for (number, expected) in [(1, Verdict::Broken), (30, Verdict::Broken), (4, Verdict::Safe)] {
            assert_eq!(verdict(&always(&format!("redis.call('GET', 'n') ~= '{number}'")), &[program]), expected);
        }
    }

    fn threads_share_variables_and_race_with_each_other() {
        let program = |body| format!("local left = 2
            local function work() {body} left = left - 1 end
            spawn(work) spawn(work) while left > 0 do sleep(1) end");
        let counted = finally("redis.call('GET', 'n') == '2'");
        assert_eq!(verdict(&counted, &[&program("client:set('n', (client:get('n') or 0) + 1)")]), Verdict::Broken);
        assert_eq!(verdict(&counted, &[&program("client:incr('n')")]), Verdict::Safe);
    }

    fn a_thread_ends_with_its_client_and_its_error_ends_the_client() {
        let beating = "spawn(function() while true do sleep(1) client:incr('beats') end end) sleep(2.5)";
        let mut run = Run::new("", &[beating]);
        run.make("play; wait 10");
        assert!(run.world.finished() && run.holds("redis.call('GET', 'beats') == '2'"));
        let mut run = Run::new("", &["spawn(function()\nsleep(1)\nerror('boom') end) sleep(5)"]);
        run.make("play");
        assert_eq!((run.world.card(0).state, run.world.card(0).line), (ClientState::Failed, 3));
    }

    fn threads_that_share_a_connection_get_their_own_replies_in_turn() {
        let mut run = Run::new("", &["spawn(function() print(client:echo('second')) end) print(client:blpop('q', 0)[2]) sleep(1)"]);
        run.make("step A; step A/2");
        assert!(run.attempt("step A/2").is_err());
        run.make("> RPUSH q first; step A/2; step A");
        assert_eq!(run.printed(0), "second first");
    }

    fn a_thread_is_not_idle_if_another_sets_its_flag_only_now_and_then() {
        let program = "local flag = false
            spawn(function() while true do flag = true sleep(1) flag = false sleep(1) end end)
            while flag ~= false do sleep(0.25) end sleep(1.5) while not flag do sleep(0.25) end record('seen')";
        assert_eq!(verdict(&finally("count('seen') == 1"), &[program]), Verdict::Safe);
    }

    fn a_lease_survives_stalls_that_are_short_enough() {
        let program = "client:set('lease', 1, 'EX', 3) client:ping() record('has', client:exists('lease'))";
        let head = |seconds| format!("explore = {{ pauses = true, max_pause = {seconds} }}\n{}", always("count('has', 0) == 0"));
        assert_eq!(verdict(&head(1.5), &[program]), Verdict::Safe);
        assert_eq!(verdict(&head(1.501), &[program]), Verdict::Broken);
    }
}
