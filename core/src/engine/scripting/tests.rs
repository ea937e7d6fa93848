//! What transcripts cannot show: clones of an engine, the cache's bounds and recordings.

use crate::{Bytes, ClientId, Engine, Event, Limits, Reply};

#[derive(Clone)]
struct Server(Engine, ClientId);

impl Server {
    fn new(script_budget: u64) -> Self {
        let mut engine = Engine::with_limits(1, Limits { script_budget, ..Limits::default() });
        let client = engine.connect().unwrap();
        Self(engine, client)
    }

    /// The reply, or nil if there is none yet.
    fn send(&mut self, words: &[&str]) -> Reply {
        let argv: Vec<Bytes> = words.iter().map(|&word| word.into()).collect();
        match self.0.execute(self.1, &argv).pop() {
            Some(Event::Reply { reply, .. }) => reply,
            _ => Reply::Nil,
        }
    }

    fn eval(&mut self, script: &str) -> Reply {
        self.send(&["EVAL", script, "0"])
    }
}

const BUDGET: u64 = 1_000_000;

#[test]
fn clones_keep_their_own_cache_generator_and_settings() {
    let mut original = Server::new(BUDGET);
    let mut clone = original.clone();
    let probe = "return {math.random(1e6), cjson.encode_max_depth(), tostring({}), tostring(type)}";
    let first = original.eval(probe);
    original.eval("cjson.encode_max_depth(5) return tostring(error)");
    assert_eq!(clone.0.scripts.counts()[0], 0);
    assert_eq!(clone.eval(probe), first);
    assert_ne!(original.eval(probe), first);
}

#[test]
fn clones_keep_their_own_upvalues() {
    let library = "#!lua name=lib
        local count, seen, shape = 0, {}, {}
        redis.register_function('read', function() return #seen end)
        redis.register_function('add', function(_, args)
            count = count + 1
            seen[#seen + 1] = args[1]
            local before = shape.last or '-'
            setmetatable(shape, {__index = {last = args[1]}})
            return count .. table.concat(seen) .. before
        end)";
    let add = |server: &mut Server, letter| server.send(&["FCALL", "add", "0", letter]);
    let mut first = Server::new(BUDGET);
    first.send(&["FUNCTION", "LOAD", library]);
    assert_eq!(first.send(&["FCALL", "read", "0"]), Reply::Integer(0));
    assert!(!first.0.has_stateful_library());

    let mut untouched = first.clone();
    assert_eq!([add(&mut first, "a"), add(&mut first, "b")], ["1a-", "2aba"].map(Reply::bulk));
    assert!(first.0.has_stateful_library() && !untouched.0.has_stateful_library());
    let mut second = first.clone();
    assert_eq!(add(&mut first, "c"), Reply::bulk("3abcb"));
    assert_eq!(add(&mut second, "x"), Reply::bulk("3abxb"));
    assert_eq!(add(&mut untouched, "u"), Reply::bulk("1u-"));
    assert_eq!(add(&mut first, "d"), Reply::bulk("4abcdc"));
    assert_eq!(add(&mut second, "y"), Reply::bulk("4abxyx"));
}

#[test]
fn only_the_least_recently_evaluated_script_is_evicted() {
    let mut server = Server::new(BUDGET);
    let sha = |server: &mut Server, script| match server.clone().send(&["SCRIPT", "LOAD", script]) {
        Reply::Bulk(sha) => sha.to_text(),
        other => panic!("{other:?}"),
    };
    server.send(&["SCRIPT", "LOAD", "return 'loaded'"]);
    (0..500).chain([0, 500]).for_each(|number| _ = server.eval(&format!("return {number}")));
    let [loaded, renewed, oldest] =
        ["return 'loaded'", "return 0", "return 1"].map(|script| sha(&mut server, script));
    assert_eq!(
        server.send(&["SCRIPT", "EXISTS", &loaded, &renewed, &oldest]),
        Reply::array([true, true, false])
    );
    assert_eq!((server.0.scripts.counts()[0], server.0.stats.evicted_scripts), (501, 1));
}

#[test]
fn an_endless_script_stops_at_the_same_command_whatever_ran_before() {
    let writes_of_endless_script = |earlier: &str| {
        let mut server = Server::new(BUDGET);
        server.eval(earlier);
        server.eval("while true do for _ = 1, 777 do end redis.call('ZINCRBY', 'z', 1, 'turns') end");
        server.0.stop_script();
        server.send(&["ZSCORE", "z", "turns"])
    };
    let writes = writes_of_endless_script("return 1");
    assert!(matches!(writes, Reply::Bulk(_)));
    assert_eq!(writes_of_endless_script("return #string.rep('x', 2e6)"), writes);
}

#[cfg(feature = "simulation")]
mod recordings {
    use super::super::recording::{Outcome, Recording, Step};
    use super::*;

    fn record(script: &str) -> Recording {
        let mut server = Server::new(BUDGET);
        server.0.start_recording();
        server.send(&["EVAL", script, "1", "z", "库存"]);
        server.0.take_recordings().remove(0)
    }

    fn describe(step: &Step) -> String {
        let variables =
            step.variables.iter().map(|variable| format!(" {}={}", variable.name, variable.value.text));
        let calls = step.calls.iter().map(|call| format!(" {:?}>{}", call.argv[0], call.value.text));
        format!("{}/{}{}", step.line, step.depth, variables.chain(calls).collect::<String>())
    }

    #[test]
    fn hold_lines_variables_calls_and_the_data_at_each_call() {
        let recording = record(
            "local member = ARGV[1]
            local function score() return #member end
            redis.call('ZADD', KEYS[1], score(), member)
            local member = {redis.call('ZSCORE', KEYS[1], 'none'), 1.5, name = '\\255\\n', [true] = {}}
            return 3.9",
        );
        assert_eq!(
            recording.steps.iter().map(describe).collect::<Vec<_>>(),
            [
                "1/0",
                r#"2/0 member="库存""#,
                r#"3/0 member="库存" score=function"#,
                r#"2/1 member="库存""#,
                r#"3/0 member="库存" score=function "ZADD">1"#,
                r#"4/0 member="库存" score=function "ZSCORE">false"#,
                r#"5/0 score=function member={false, 1.5, name = "\255\n", [true] = {}}"#,
            ]
        );
        assert!(recording.before.databases[0].get(b"z").is_none());
        assert!(recording.steps[4].calls[0].after.databases[0].get(b"z").is_some());
        let Outcome::Returned { value, reply } = recording.outcome else { panic!("it returns") };
        assert_eq!((&*value.text, reply, recording.cut), ("3.9", Reply::Integer(3), false));
    }

    #[test]
    fn put_an_error_on_its_line() {
        for script in ["local a = 1\nreturn redis.call('nope')", "\nloadstring('\\n\\n\\nerror()')()"] {
            assert!(matches!(record(script).outcome, Outcome::Failed { line: Some(2), .. }), "{script}");
        }
    }

    #[test]
    fn of_one_line_are_those_of_the_same_script_written_out() {
        let written_out = "local function take(n)
              return redis.call('incrby', KEYS[1], n)
            end
            for n = 1, 2 do
              if take(n) > 1 and redis.call('exists', 'none') == 0 then
                redis.pcall('nope');
              end;
            end
            table.sort({2, 1}, function(a, b)
              return a < b
            end)
            return take(3)";
        let steps = |script: &str| record(script).steps.iter().map(describe).collect::<Vec<_>>();
        assert_eq!(steps(&written_out.replace('\n', " ")), steps(written_out));
    }

    #[test]
    fn of_one_line_leave_the_hash_and_the_lines_in_errors_alone() {
        for (script, row) in [
            ("local _, caught = pcall(function() error('x') end) error(caught)", 4),
            ("#!lua\nlocal a = 1; local b = a + {}; return b", 3),
            ("local a = 1 redis.call('nope') return a", 2),
        ] {
            let reply = Server::new(BUDGET).eval(script);
            assert_eq!(record(script).outcome, Outcome::Failed { line: Some(row), reply });
        }
    }

    #[test]
    fn are_cut_when_long_but_keep_their_outcome() {
        let recording = record("local t = {} t.t = t for i = 1, 5e4 do t[i] = i end return #t");
        assert!(recording.cut && recording.steps.len() == crate::limits::RECORDED_STEPS);
        assert!(matches!(recording.outcome, Outcome::Returned { reply: Reply::Integer(50_000), .. }));
        assert_eq!(record("\nwhile true do end").outcome, Outcome::Endless { line: Some(2) });
    }
}
