use redstep_course::{Lesson, lesson_file};
use redstep_protocol::{Text, Verdict};

use super::{REPLICATED, Run, always, file, finally, parse, verdict};

const TWO_REPLICAS: &str = "[[server]]\nname = 'other'\nreplica_of = 'main'\n";

tests! {
    fn a_replica_takes_writes_in_order_and_a_script_whole() {
        let program = "client:incr('n') client:eval('redis.call(\"INCR\", \"n\") redis.call(\"INCR\", \"n\")', 0) client:get('n')";
        let mut run = Run::new(&format!("setup = 'SET n 10'\n{REPLICATED}"), &[program]);
        run.make("run A");
        for expected in [10, 11] {
            assert!(!run.world.finished() && run.holds(&format!("connect('copy'):get('n') == '{expected}'")));
            run.make("deliver copy");
        }
        assert!(run.world.finished() && run.holds("connect('copy'):get('n') == '13'"));
        assert!(run.attempt("deliver copy").unwrap_err().contains("No write"));
    }

    fn a_replica_wakes_its_own_readers_subscribers_and_watchers() {
        let mut run = Run::new(REPLICATED, &[]);
        run.make("attach 2 copy; attach 3 copy; attach 4 copy; 2> SUBSCRIBE c; 3> XREAD BLOCK 0 STREAMS s $; 4> WATCH s");
        assert_eq!(run.make("> PUBLISH c hello; > XADD s 1-1 f v"), ["(integer) 0", "\"1-1\""]);
        assert!(run.make("deliver copy")[0].contains("hello"));
        assert!(run.make("deliver copy")[0].contains("1-1"));
        assert_eq!(run.make("4> MULTI; 4> EXEC"), ["OK", "(nil)"]);
    }

    fn keys_expire_on_a_replica_and_on_their_way_to_it() {
        let mut run = Run::new(REPLICATED, &[]);
        run.make("> SET a 1 EX 1; deliver copy; > SET b 1 EX 1; > PERSIST a; wait 2; deliver copy");
        assert!(run.holds("connect('copy'):dbsize() == 0"));
        run.make("sync copy");
        assert!(run.holds("connect('copy'):get('a') == '1'"));
    }

    fn only_a_wait_that_succeeds_makes_a_read_from_the_replica_current() {
        let head = format!("{REPLICATED}{}", always("count('stale') == 0"));
        for (wait, expected) in [
            ("", Verdict::Broken),
            ("sleep(60)", Verdict::Broken),
            ("client:wait(1, 100)", Verdict::Broken),
            ("connect():wait(1, 0)", Verdict::Broken),
            ("client:wait(1, 0)", Verdict::Safe),
            ("while client:wait(1, 100) == 0 do end", Verdict::Safe),
            ("while not connect('copy'):get('k') do sleep(1) end", Verdict::Safe),
        ] {
            let program = format!("client:set('k', 1) {wait} if not connect('copy'):get('k') then record('stale') end");
            assert_eq!(verdict(&head, &[&program]), expected, "{wait}");
        }
    }

    fn after_a_failover_the_old_name_leads_to_what_the_replica_had() {
        let program = "client:script('load', 'return 1') client:incr('n') client:incr('n') print(client:incr('n'))
            print(client:script('exists', 'e0e1f9fabfc9d4800c877a703b823ac0578ff8db')[1], connect('main'):role()[1])";
        let mut run = Run::new(&format!("{REPLICATED}{TWO_REPLICAS}"), &[program]);
        run.make("step A x3; deliver copy; sync other; failover copy");
        assert!(run.holds("redis.call('GET', 'n') == '1' and connect('other'):get('n') == '2'"));
        run.make("deliver other");
        assert!(run.holds("connect('other'):get('n') == '1'"));
        run.make("run A; failover other; attach 1 main");
        assert_eq!((run.printed(0), run.make("> INCR n")), ("2 0 master".into(), vec!["(integer) 2".into()]));
    }

    fn a_primary_that_restarts_empties_its_replica_and_a_replica_that_restarts_is_filled_again() {
        let mut run = Run::new(&format!("setup = 'SET k 1'\n{REPLICATED}"), &[]);
        run.make("restart copy");
        assert!(run.holds("not connect('copy'):get('k')"));
        assert_eq!(run.make("> WAIT 1 0; deliver copy"), ["(integer) 1"]);
        run.make("restart main");
        assert!(run.holds("connect('copy'):get('k') and not connect('main'):get('k')"));
        run.make("deliver copy");
        assert!(run.holds("not connect('copy'):get('k')"));
    }

    fn a_restart_of_one_node_breaks_a_majority_lock() {
        let servers: String = ["a", "b", "c"].map(|name| format!("[[server]]\nname = '{name}'\n")).concat();
        let program = "local votes = 0
            for _, node in ipairs({'a', 'b', 'c'}) do if connect(node):set('lock', 1, 'NX') then votes = votes + 1 end end
            if votes >= 2 then record('holds') end";
        let head = servers + &always("count('holds') <= 1");
        assert_eq!(verdict(&head, &[program; 2]), Verdict::Safe);
        assert_eq!(verdict(&format!("explore.restarts = 1\n{head}"), &[program; 2]), Verdict::Broken);
    }

    fn a_volatile_policy_spares_keys_without_an_expiry() {
        let head = |policy| format!("setup = 'CONFIG SET maxmemory-policy {policy}'\nexplore.evictions = 1\n{}", always("count('has', 0) == 0"));
        let program = |expiry| format!("client:set('k', 1 {expiry}) record('has', client:exists('k'))");
        assert_eq!(verdict(&head("volatile-lru"), &[&program("")]), Verdict::Safe);
        assert_eq!(verdict(&head("volatile-lru"), &[&program(", 'EX', 9")]), Verdict::Broken);
        assert_eq!(verdict(&head("allkeys-lru"), &[&program("")]), Verdict::Broken);
    }

    fn a_fault_after_the_end_does_not_reopen_the_run() {
        let head = format!("explore = {{ evictions = 1, restarts = 1 }}\n{}", finally("redis.call('GET', 'k') == '1'"));
        assert_eq!(verdict(&head, &["client:set('k', 1)"]), Verdict::Safe);
        assert_eq!(verdict(&head, &["client:set('k', 1) client:ping()"]), Verdict::Broken);
    }

    fn an_eviction_reaches_the_replica() {
        let mut run = Run::new(&format!("setup = 'SET k 1'\n{REPLICATED}"), &[]);
        assert!(run.attempt("evict k on copy").is_err());
        run.make("evict k on main; deliver copy");
        assert!(run.holds("connect('copy'):dbsize() == 0"));
    }

    fn shutdown_on_any_server_starts_the_whole_run_again() {
        let mut run = Run::new(&format!("setup = 'SET k 1'\n{REPLICATED}[database]\nrow = 1"), &["db:set('row', 2) client:incr('k')"]);
        run.make("run A; attach 1 copy; > SHUTDOWN NOSAVE");
        assert!(run.holds("db:get('row') == '1' and connect('copy'):get('k') == '1' and connect('main'):get('k') == '1'"));
        assert_eq!(run.make("step A x2"), ["(integer) 2"]);
    }

    fn a_lesson_file_keeps_its_servers_rows_and_faults() {
        let explore = "explore = { pauses = true, max_pause = 1.5, drops = 1, restarts = 2, failovers = 3, evictions = 4 }";
        for head in [format!("{explore}\n{REPLICATED}[database]\n'user:1' = '张三'"), "[database]".into()] {
            let scenario = parse(&file(&head, &["db:get('k')"])).variants.remove(0).scenario;
            assert_eq!(parse(&lesson_file(&Text::same("t"), &scenario)).variants[0].scenario, scenario);
        }
    }

    fn servers_that_make_no_sense_are_refused_at_their_line() {
        for (more, cause) in [
            ("name = 'main'", "Two servers"),
            ("name = 'x'\nreplica_of = 'mian'", "no such server"),
            ("name = 'x'\nreplica_of = 'copy'", "a replica itself"),
            ("name = 'x'\nreplica_of = 'x'", "a replica itself"),
        ] {
            let problems = Lesson::parse(&format!("format = 1\n{REPLICATED}[[server]]\n{more}")).unwrap_err();
            assert!(problems[0].message.en.contains(cause) && problems[0].line == 7, "{problems:?}");
        }
    }
}
