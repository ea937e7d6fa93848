use super::*;

fn connect(server: &mut Server) -> ClientId {
    server.accept("127.0.0.1:50001", "127.0.0.1:6379").unwrap()
}

fn exchange(server: &mut Server, client: ClientId, input: &str) -> (String, Status) {
    let mut output = Vec::new();
    server.receive(client, input.as_bytes());
    let status = server.attend(client, &mut output, &mut || Duration::ZERO);
    (String::from_utf8(output).unwrap(), status)
}

#[test]
fn a_woken_connection_becomes_active_and_runs_what_it_had_sent() {
    let mut server = Server::new(Engine::new(1));
    let (waiter, pusher) = (connect(&mut server), connect(&mut server));
    assert_eq!(exchange(&mut server, waiter, "BLPOP q 0\r\nPING\r\n").0, "");
    assert_eq!(exchange(&mut server, pusher, "RPUSH q x\r\n").0, ":1\r\n");
    assert_eq!(server.take_active(), [waiter].into());
    assert_eq!(exchange(&mut server, waiter, "").0, "*2\r\n$1\r\nq\r\n$1\r\nx\r\n+PONG\r\n");
}

#[test]
fn a_connection_is_answered_before_it_closes() {
    let mut server = Server::new(Engine::new(1));
    let (quitter, ended) = (connect(&mut server), connect(&mut server));
    assert_eq!(exchange(&mut server, quitter, "QUIT\r\nPING\r\n"), ("+OK\r\n".into(), Status::Closed));
    server.end_input(ended);
    assert_eq!(exchange(&mut server, ended, "PING\r\n"), ("+PONG\r\n".into(), Status::Closed));
    assert!(server.engine().address(ended).is_none());
}

#[test]
fn the_events_of_other_clients_are_kept_for_the_host() {
    let mut server = Server::new(Engine::new(1));
    let (own, pusher) = (server.engine_mut().connect().unwrap(), connect(&mut server));
    server.engine_mut().execute(own, &["BLPOP".into(), "q".into(), "0".into()]);
    exchange(&mut server, pusher, "RPUSH q x\r\n");
    assert!(matches!(server.take_events()[..], [Event::Reply { client, .. }] if client == own));
}

/// A socket whose other end reads nothing.
struct Stalled;

impl Write for Stalled {
    fn write(&mut self, _: &[u8]) -> std::io::Result<usize> {
        Err(std::io::ErrorKind::WouldBlock.into())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn stall(server: &mut Server, client: ClientId) -> Status {
    server.attend(client, &mut Stalled, &mut || Duration::ZERO)
}

fn open(output: &str) -> (String, Status) {
    (output.into(), Status::Open)
}

fn closed(output: &str) -> (String, Status) {
    (output.into(), Status::Closed)
}

#[test]
fn advance_gets_past_a_pause_and_ends_waits() {
    let mut server = Server::new(Engine::new(1));
    let (waiter, tester) = (connect(&mut server), connect(&mut server));
    exchange(&mut server, waiter, "SET k v EX 60\r\nBLPOP q 90\r\n");
    let input = "CLIENT PAUSE 59000\r\nREDSTEP ADVANCE 59000\r\nTTL k\r\nredstep advance 31000\r\nTTL k\r\n";
    assert_eq!(exchange(&mut server, tester, input), open("+OK\r\n+OK\r\n:1\r\n+OK\r\n:-2\r\n"));
    assert_eq!(exchange(&mut server, waiter, ""), open("*-1\r\n"));
}

#[test]
fn a_drop_loses_a_command_or_only_its_reply() {
    let mut server = Server::new(Engine::new(1));
    let tester = connect(&mut server);
    exchange(&mut server, tester, "REDSTEP DROP BEFORE incr\r\nREDSTEP DROP AFTER incr 2\r\n");
    for expected in ["$-1\r\n", "$1\r\n1\r\n", "$1\r\n2\r\n"] {
        let client = connect(&mut server);
        assert_eq!(exchange(&mut server, client, "PING\r\nINCR n\r\nINCR n\r\n"), closed("+PONG\r\n"));
        assert_eq!(exchange(&mut server, tester, "GET n\r\n"), open(expected));
    }
    assert_eq!(exchange(&mut server, tester, "INCR n\r\n"), open(":3\r\n"));
}

#[test]
fn an_outage_refuses_commands_until_it_ends_and_keeps_the_data() {
    let mut server = Server::new(Engine::new(1));
    for (start, end) in
        [("REDSTEP DOWN\r\n", "REDSTEP UP\r\n"), ("REDSTEP DOWN 500\r\n", "REDSTEP ADVANCE 500\r\n")]
    {
        let (old, tester) = (connect(&mut server), connect(&mut server));
        exchange(&mut server, old, "SET k v\r\nBLPOP q 0\r\n");
        assert_eq!(exchange(&mut server, tester, start), open("+OK\r\n"));
        assert_eq!(exchange(&mut server, old, ""), closed(""));
        let (new, rescuer) = (connect(&mut server), connect(&mut server));
        assert_eq!(exchange(&mut server, new, "DEL k\r\n"), closed(""));
        assert_eq!(exchange(&mut server, rescuer, end), open("+OK\r\n"));
        assert_eq!(exchange(&mut server, tester, "EXISTS k\r\nREDSTEP DROP\r\n"), open(":1\r\n:1\r\n"));
    }
}

#[test]
fn a_wrong_use_of_redstep_is_refused_and_changes_nothing() {
    let mut server = Server::new(Engine::new(1));
    let (client, start) = (connect(&mut server), server.engine().now());
    let wrong =
        ["", "NOSUCH", "ADVANCE", "ADVANCE -1", "ADVANCE 1.5", "ADVANCE 9999999999999", "DOWN x", "DROP GET"];
    for words in wrong.iter().chain(&["DROP SOON get", "DROP AFTER nosuch", "DROP AFTER get 0"]) {
        assert!(
            exchange(&mut server, client, &format!("REDSTEP {words}\r\n")).0.starts_with("-ERR"),
            "{words}"
        );
    }
    assert!(exchange(&mut server, client, "MULTI\r\nREDSTEP ADVANCE 1\r\nEXEC\r\n").0.contains("-EXECABORT"));
    exchange(&mut server, client, "ACL SETUSER app on nopass +@read\r\nCONFIG SET requirepass secret\r\n");
    let stranger = connect(&mut server);
    assert!(exchange(&mut server, stranger, "REDSTEP ADVANCE 1\r\n").0.starts_with("-NOAUTH"));
    assert!(
        exchange(&mut server, stranger, "AUTH app x\r\nREDSTEP DOWN\r\n").0.starts_with("+OK\r\n-NOPERM")
    );
    assert_eq!(exchange(&mut server, client, "GET k\r\n"), open("$-1\r\n"));
    assert_eq!(server.engine().now(), start);
}

#[test]
fn a_subscriber_that_does_not_read_is_closed_at_its_hard_or_soft_limit() {
    let mut server = Server::new(Engine::new(1));
    let [publisher, hard, soft, reader] = [(); 4].map(|()| connect(&mut server));
    exchange(&mut server, publisher, "CONFIG SET client-output-buffer-limit 'pubsub 3000 1000 10'\r\n");
    for (client, channels) in [(hard, "a b"), (soft, "a"), (reader, "a b")] {
        exchange(&mut server, client, &format!("SUBSCRIBE {channels}\r\n"));
    }
    for channel in ["a", "b"] {
        exchange(&mut server, publisher, &format!("PUBLISH {channel} {}\r\n", "x".repeat(2000)));
        exchange(&mut server, reader, "");
    }
    assert_eq!(stall(&mut server, hard), Status::Overloaded);
    server.advance(Duration::from_secs(10));
    assert_eq!(stall(&mut server, soft), Status::Open);
    server.advance(Duration::from_secs(1));
    assert_eq!(stall(&mut server, soft), Status::Overloaded);
    assert_eq!(exchange(&mut server, publisher, "PUBLISH a x\r\n"), open(":1\r\n"));
    assert!(
        exchange(&mut server, publisher, "INFO\r\n").0.contains("output_buffer_limit_disconnections:2\r")
    );
}

#[test]
fn client_list_shows_what_waits_on_a_connection() {
    let mut server = Server::new(Engine::new(1));
    let (slow, observer) = (connect(&mut server), connect(&mut server));
    server.receive(slow, b"PING\r\nBLPOP q 0\r\nECHO later\r\n");
    stall(&mut server, slow);
    let shown = exchange(&mut server, observer, "CLIENT LIST ID 1\r\n").0;
    assert!(shown.contains(" qbuf=12 ") && shown.contains(" omem=7 "), "{shown}");
    exchange(&mut server, slow, "");
    assert!(exchange(&mut server, observer, "CLIENT LIST ID 1\r\n").0.contains(" omem=0 "));
}

#[test]
fn the_backlog_of_all_connections_has_one_bound() {
    let mut server = Server::new(Engine::new(1));
    let publisher = connect(&mut server);
    let subscribers = [(); 8].map(|()| connect(&mut server));
    subscribers.iter().for_each(|&client| _ = exchange(&mut server, client, "SUBSCRIBE c\r\n"));
    exchange(&mut server, publisher, "CONFIG SET client-output-buffer-limit 'pubsub 0 0 0'\r\n");
    let script = "local m = string.rep('x', 2^20) for i = 1, 70 do redis.call('publish', 'c', m) end";
    assert_eq!(exchange(&mut server, publisher, &format!("EVAL \"{script}\" 0\r\n")), open("$-1\r\n"));
    assert_eq!(subscribers.iter().filter(|&&client| stall(&mut server, client) == Status::Open).count(), 7);
    subscribers.iter().for_each(|&client| server.abort(client));
    assert_eq!(server.backlog, 0);
}
