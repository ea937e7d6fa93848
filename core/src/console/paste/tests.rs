use super::*;

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let show = |entry: &Entry| match &entry.client {
        Some(client) => format!("+{} {client} {}", entry.after_ms, entry.line),
        None => entry.line.clone(),
    };
    for text in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        assert_eq!(
            read_paste(&text).unwrap().lines.iter().map(|line| show(&line.entry)).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn plain_lines() {
    check(
        "```redis\n# note\nSET a 1\n\n  SET b a:1>2\nnonsense\n```\n",
        &["SET a 1", "SET b a:1>2", "nonsense"],
    );
    check("EVAL '\n-- why\n\nreturn 1' 0\nGET a", &["EVAL '\n-- why\n\nreturn 1' 0", "GET a"]);
}

#[test]
fn broken_quotes_cost_only_their_own_command() {
    check("SET a \"x\nSET b \"y\"\nGET a", &["SET a \"x", "SET b \"y\"", "GET a"]);
    check("EVAL 'local a\nreturn a 0\nGET a\n", &["EVAL 'local a\nreturn a 0", "GET a"]);
    check("redis> SET a \"x\nInvalid argument(s)\nredis> SET a x\"\n", &["SET a \"x", "SET a x\""]);
}

#[test]
fn transcripts_lose_their_prompts_and_replies() {
    check(
        "$ redis-cli\n127.0.0.1:6379> TYPE s\nset\n127.0.0.1:6379>multi\nOK\n127.0.0.1:6379[2](TX)> GET k\n\
         1) \"a> b\"\n(1.06s)\nredis 10.0.0.1:7000> PING\n> ECHO 'a\nb'\n[root@box ~]# redis-cli GET x\n\
         [::1]:6379> DBSIZE\n127.0.0.1:6379> ",
        &[
            "redis-cli",
            "TYPE s",
            "multi",
            "SELECT 2",
            "GET k",
            "SELECT 0",
            "PING",
            "ECHO 'a\nb'",
            "redis-cli GET x",
            "DBSIZE",
        ],
    );
    check("SET a 1\nOK\n127.0.0.1:6379> GET a\n\"1\"", &["SET a 1", "GET a"]);
}

#[test]
fn monitor_logs_keep_their_clients_and_times() {
    check(
        r#"127.0.0.1:6379> monitor
OK
1798214632.503044 [0 127.0.0.1:1] "BLPOP" "\xe9\x98\x9f" "0"
1798214634.390240 [3 [::1]:2] "EVAL" "return redis.call('incr','n')" "0"
1798214634.390300 [3 lua] "incr" "n"
1798214634.391000 [1 [::1]:2] "select" "1""#,
        &[
            "+0 127.0.0.1:1 BLPOP 队 0",
            "+1887 [::1]:2 SELECT 3",
            r#"+0 [::1]:2 EVAL "return redis.call('incr','n')" 0"#,
            "+1 [::1]:2 select 1",
        ],
    );
    assert!(split_paste(r#"1.000000 [0 lua] "incr" "n""#).is_err());
}

#[test]
fn large_pastes_are_refused_whole() {
    let refusal = |text: String| split_paste(&text).err().unwrap().en;
    assert!(refusal("x".repeat(PASTE_BYTES + 1)).contains("bytes"));
    assert!(refusal("GET a\\\"\n".repeat(PASTE_COMMANDS + 1)).contains("commands"));
}

fn notes(text: &str) -> String {
    read_paste(text).unwrap().notes.into_iter().map(|note| note.en + "\n").collect()
}

#[test]
fn comments_leave_a_transcript_but_not_a_typed_line() {
    let commented = "> RPUSH q a # 从右边加入\n> RPUSH q b // don't\n> RPUSH q c\u{3000}#再加\n> GET k #why\n> EVAL 'a\n# b' 0 -- c";
    check(commented, &["RPUSH q a", "RPUSH q b", "RPUSH q c", "GET k", "EVAL 'a\n# b' 0"]);
    assert!(notes(commented).contains("left out (5): “# 从右边加入” “// don't”"));
    check("SET a 1 # it's one\nSET b 'x' # it's two", &["SET a 1", "SET b 'x'"]);
    check("> EVAL \"a\nb\" 0 # it's true\nOK\n# it's done\n> PING", &["EVAL \"a\nb\" 0", "PING"]);
    check("RPUSH q a # 从右边加入", &["RPUSH q a # 从右边加入"]);
    assert!(notes("RPUSH q a # b").contains("as arguments"));
    let data = [
        "SET c #fff",
        "SADD t #a #热门",
        "SET u http://x",
        "RPUSH q a #b",
        "SORT l GET # GET n:*",
        "RPUSH q a #",
        "ECHO 'a # b'",
    ];
    check(&data.map(|line| format!("redis> {line}\n")).concat(), &data);
}

#[test]
fn prompts_mix_with_bare_commands_and_prose() {
    let text = "Set the key first:\nredis> TYPE s\nset\nINCR n\n(integer) 1\n然后：\nget n\nLPUSH q\nredis> HELP GET\n\n  GET key\n";
    check(text, &["TYPE s", "INCR n", "get n", "HELP GET"]);
    assert!(notes(text).contains("(3): “Set the key first:” “然后：” “LPUSH q”"));
    check(
        "SET a 1\nOK\nLRANGE q 0 -1\n1) \"a\"\n\"GET\" \"a\"",
        &["SET a 1", "LRANGE q 0 -1", "\"GET\" \"a\""],
    );
}

#[test]
fn prompts_mix_with_monitor_lines() {
    let text = "$ redis-cli monitor\nOK\n1.000000 [0 127.0.0.1:1] \"incr\" \"n\"\n1.500000 [0 127.0.0.1:2] \"DEL\" \"k\"\n^C\n\
                127.0.0.1:6379> INCR n\n(integer) 1\nGET n";
    check(text, &["+0 127.0.0.1:2 DEL k", "INCR n", "GET n"]);
    assert!(notes(text).contains("MONITOR itself") && notes(text).contains("repeat a command"));
}

#[test]
fn a_word_that_a_shell_s_command_printed_is_not_run() {
    check("$ redis-cli LPOP jobs\nflushdb\n$ redis-cli\nPING", &["redis-cli LPOP jobs", "redis-cli", "PING"]);
}

#[test]
fn prompts_may_be_dressed_up() {
    for prompt in [
        "- redis> ",
        "• 127.0.0.1:6379> ",
        "1. 127.0.0.1:6379>",
        "2、redis> ",
        "127.0.0.1：6379> ",
        "示例：redis＞ ",
    ] {
        check(&format!("{prompt}GET a\n(nil)"), &["GET a"]);
    }
    check("* `redis> GET a`\n- `$ redis-cli GET b`", &["GET a", "redis-cli GET b"]);
}

#[test]
fn a_prompt_s_database_is_selected() {
    check("[2]> GET a\n[2]> GET b\n> GET c", &["SELECT 2", "GET a", "GET b", "GET c"]);
    check("redis> SELECT 3\nOK\nredis[3]> GET a\nredis> GET b", &["SELECT 3", "GET a", "SELECT 0", "GET b"]);
    check(
        "$ redis-cli -n 4 GET a\n$ redis-cli ECHO -n 5",
        &["SELECT 4", "redis-cli GET a", "SELECT 0", "redis-cli ECHO -n 5"],
    );
}

#[test]
fn shells_have_many_prompts_and_continue_lines() {
    for prompt in [
        "$",
        "#",
        "%",
        "➜ ",
        "➜  app git:(main) ✗",
        "me@mac ~ %",
        "/data #",
        "C:\\Redis>",
        "$ docker exec -it db",
    ] {
        check(&format!("{prompt} redis-cli GET a\n(nil)"), &["redis-cli GET a"]);
    }
    check("# redis-cli is the client\n$ redis-server\nset up\n$ redis-cli PING", &["redis-cli PING"]);
    assert!(notes("$ echo hi\nhi\n$ redis-cli PING").contains("“echo hi”"));
    check("$ redis-cli HSET h \\\n> a 1 \\\n  b 2\n(integer) 2", &["redis-cli HSET h a 1   b 2"]);
    check(
        "% redis-cli EVAL 'local a\nquote> return a' 0\n$ redis-cli ECHO \"a\n>\n> b\"",
        &["redis-cli EVAL 'local a\nreturn a' 0", "redis-cli ECHO \"a\n\nb\""],
    );
    check("HSET h \\\n  a 1\nSET k \\\nGET k", &["HSET h   a 1", "SET k \\", "GET k"]);
}

#[test]
fn ctrl_c_ends_a_subscription() {
    let text = "redis[1]> SUBSCRIBE c\nReading messages... (press Ctrl-C to quit)\n1) \"subscribe\"\n^C$ redis-cli\nredis[1]> PING";
    check(text, &["SELECT 1", "SUBSCRIBE c", "^C", "redis-cli", "SELECT 1", "PING"]);
    assert!(split_paste(text).unwrap().iter().all(|entry| entry.line != "^C"));
}

#[test]
fn a_file_that_the_paste_shows_is_used() {
    let load = "$ cat lib.lua | redis-cli -x FUNCTION LOAD";
    check(load, &[&load[2..]]);
    check(
        &format!("$ cat lib.lua\n#!lua name=lib\nf()\n{load}\n\"lib\""),
        &[r##"FUNCTION LOAD "#!lua name=lib\nf()\n""##],
    );
}

#[test]
fn bare_lua_is_not_run() {
    for lua in [
        "-- sell\nlocal n = 1\nreturn n",
        "#!lua name=lib\nf()",
        "return redis.call('GET', KEYS[1])",
        "function f(a)\nend",
    ] {
        let paste = read_paste(lua).unwrap();
        assert!(paste.is_lua && paste.lines.is_empty(), "{lua}");
    }
    for commands in ["return 1", "function list\nPING", "local a\nEVAL \"return redis.call('ping')\" 0"] {
        assert!(!read_paste(commands).unwrap().is_lua, "{commands}");
    }
}

#[test]
fn each_command_knows_its_lines_and_its_reply_s() {
    let paste =
        read_paste("# one\n> ECHO 'a\nb'\n\"a\\nb\"\n\n> DEL k\n> KEYS *\n1) \"a\"\n2) \"b\"\n").unwrap();
    let places: Vec<_> = paste.lines.into_iter().map(|line| (line.source, line.output)).collect();
    assert_eq!(places, [(1..3, 3..4), (5..6, 6..6), (6..7, 7..9)]);
}

#[test]
fn no_mixture_of_pieces_panics() {
    let pieces = [
        "\n",
        "\n",
        " ",
        "\"",
        "'",
        "`",
        "\\",
        "^C",
        "$ ",
        "# ",
        "> ",
        "➜ ",
        "- ",
        "：",
        "\u{3000}",
        "\r",
        "redis-cli ",
        "-n 1",
        "cat f",
        " | ",
        "GET k",
        "[2]",
    ];
    let mut seed = 1_usize;
    for _ in 0..20_000 {
        let mut piece = || {
            seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345) % (1 << 31);
            pieces[(seed >> 8) % pieces.len()]
        };
        let text: String = (0..10).map(|_| piece()).collect();
        let lines = text.replace("\r\n", "\n").lines().count();
        for line in read_paste(&text).into_iter().flat_map(|paste| paste.lines) {
            assert!(line.output.end <= lines, "{text:?}");
        }
    }
}
