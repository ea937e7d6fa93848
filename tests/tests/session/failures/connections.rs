use redstep_protocol::{ClientState, Verdict};

use super::{Run, always, finally, verdict};

const LOST: &str = "false the connection to Redis was lost";
/// Prints what a command gives, or its error.
const TRY: &str = "local function try(name, ...) print(pcall(client[name], client, ...)) end ";

fn trying(head: &str, program: &str) -> Run {
    Run::new(head, &[&format!("{TRY}{program}")])
}

tests! {
    fn a_lost_command_has_no_effect_and_a_lost_reply_has() {
        for (fault, next) in [("lose command A", 1), ("lose reply A", 2)] {
            let mut run = trying("", "try('incr', 'n') try('incr', 'n')");
            run.make(&format!("{fault}; step A"));
            assert_eq!(run.printed(0), format!("{LOST} true {next}"));
        }
    }

    fn the_next_connection_has_no_watch_or_transaction_but_the_same_database() {
        let mut run = trying("", "client:select(2) client:watch('k') client:multi() try('set', 'k', 1) try('exec') try('set', 'k', 2)");
        run.make("step A x3; lose reply A; run A");
        assert_eq!(run.printed(0), format!("{LOST} false ERR EXEC without MULTI true OK"));
        assert_eq!(run.make("> SELECT 2; > GET k"), ["OK", "\"2\""]);
    }

    fn a_cut_ends_a_blocking_command_and_loses_what_it_had_popped() {
        let mut run = trying("", "try('blpop', 'q', 0) try('blpop', 'q', 0) try('llen', 'q')");
        run.make("step A; cut A; > RPUSH q job; step A");
        assert!(run.holds("redis.call('LLEN', 'q') == 1"));
        run.make("> DEL q; step A; > RPUSH q job; cut A; run A");
        assert_eq!(run.printed(0), format!("{LOST} {LOST} true 0"));
    }

    fn a_subscriber_learns_of_a_cut_at_its_next_act_and_hears_no_more() {
        let mut run = trying("", "client:subscribe('c') sleep(1) try('receive', 1) try('receive', 1)");
        let replies = run.make("step A; > PUBLISH c early; cut A; > PUBLISH c late; play");
        assert_eq!(replies.last().unwrap(), "(integer) 0");
        assert_eq!(run.printed(0), format!("{LOST} true nil"));
    }

    fn an_uncaught_drop_is_a_crash_and_no_finding() {
        for program in ["client:ping()", "local ok, problem = pcall(client.ping, client) error('giving up: ' .. problem)"] {
            let mut run = Run::new("", &[program]);
            run.make("lose reply A");
            assert_eq!((run.world.card(0).state, run.world.finding()), (ClientState::Crashed, None));
            assert!(run.holds("crashes() == 1"));
        }
        assert_eq!(verdict("", &["client:ping() error('the connection to Redis was lost')"]), Verdict::Broken);
    }

    fn each_kind_of_fault_has_a_budget_of_its_own() {
        let programs = ["client:ping()"; 3];
        let head = |most| format!("explore = {{ drops = 1, crashes = 1 }}\n{}", always(&format!("crashes() <= {most}")));
        assert_eq!((verdict(&head(1), &programs), verdict(&head(2), &programs)), (Verdict::Broken, Verdict::Safe));
    }

    fn the_finder_loses_a_job_between_redis_and_a_blocked_worker() {
        let worker = "local ok, job repeat ok, job = pcall(client.blpop, client, 'q', 1) until ok if job then record('done') end";
        let producer = "client:eval('if redis.call(\"SETNX\", \"sent\", 1) == 1 then redis.call(\"RPUSH\", \"q\", 1) end', 0)";
        let kept = finally("crashes() > 0 or count('done') + redis.call('LLEN', 'q') == 1");
        assert_eq!(verdict(&kept, &[worker, producer]), Verdict::Safe);
        assert_eq!(verdict(&format!("explore.drops = 1\n{kept}"), &[worker, producer]), Verdict::Broken);
    }

    fn a_restart_breaks_only_the_connections_that_held_something() {
        let programs = [
            "try('ping') sleep(1) try('get', 'k')",
            "try('watch', 'k') sleep(1) try('get', 'k') try('get', 'k')",
            "try('multi') sleep(1) try('get', 'k')",
            "try('blpop', 'q', 0)",
            "client:subscribe('c') try('receive')",
        ]
        .map(|program| format!("{TRY}{program}"));
        let mut run = Run::new("setup = 'SET k 1'", &programs.each_ref().map(String::as_str));
        run.make("step A; step B; step C; step D; step E; restart; play");
        let expected = ["true PONG true nil".into(), format!("true OK {LOST} true nil"), format!("true OK {LOST}"), LOST.into(), LOST.into()];
        assert_eq!([0, 1, 2, 3, 4].map(|client| run.printed(client)), expected);
    }

    fn a_fault_that_cannot_happen_is_refused_with_the_reason() {
        let mut run = Run::new("", &["sleep(1)"]);
        for (written, reason) in [
            ("lose reply A", "is waiting"),
            ("cut A", "no such connection"),
            ("evict k", "cannot be evicted"),
            ("failover copy", "no server `copy`"),
            ("step A/2", "no such thread"),
            ("wait; lose command A", "not about to send"),
            ("choose A: 1", "nothing to choose"),
        ] {
            assert!(run.attempt(written).unwrap_err().contains(reason), "{written}: {:?}", run.attempt(written));
        }
    }
}
