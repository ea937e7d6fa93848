use redstep_protocol::*;

use super::{REPLICATED, file};
use crate::page::Page;

const SECOND: ThreadId = ThreadId { client: 0, thread: 1 };

fn open(file: &str, run: Option<&str>) -> Page {
    let mut page =
        Page::open(Open { lesson: Some(file.into()), run: run.map(String::from), ..Open::default() });
    for server in [1, 2] {
        page.send(Request::Watch {
            pane: Pane::ServerKeys(server),
            window: Window { first: None, count: 40 },
        });
    }
    page
}

fn keys(page: &Page, server: u32) -> Vec<String> {
    let cards = page.screen.server_keys.get(&server).into_iter().flat_map(|keys| &keys.rows);
    cards.filter_map(|key| Some(format!("{}={}", key.name, key.items.first()?.value))).collect()
}

fn eventful_lesson() -> String {
    let program = "spawn(function() pcall(client.blpop, connect(), 'q', 0) end)
        db:set('row', choose('a', 'b')) pcall(client.set, client, 'k', token()) pcall(client.incr, client, 'n') sleep(9)";
    file(
        &format!("setup = 'SET \"\\xff 名\" 1'\nexplore.max_pause = 0.5\n{REPLICATED}[database]\nrow = ''"),
        &[program],
    )
}

/// A run with every kind of step that threads and servers add.
fn eventful_page() -> Page {
    let mut page = open(&eventful_lesson(), None);
    let main = ThreadId::main(0);
    let evicted = page.screen.keys.rows[0].id.clone();
    for request in [
        Request::Turn(main, Way::Choosing(1)),
        Request::StepClient(0),
        Request::Turn(main, Way::LosingReply),
        Request::Turn(main, Way::LosingCommand),
        Request::Turn(SECOND, Way::Plainly),
        Request::Cut { client: 0, connection: 1 },
        Request::Evict(evicted),
        Request::Replicate(1),
        Request::Attach { console: 0, server: 1 },
        Request::Type { console: 0, text: "SET k 1".into() },
        Request::Failover(1),
        Request::Restart(1),
    ] {
        page.send(request);
    }
    page
}

tests! {
    fn every_failure_is_kept_in_the_journal_and_in_a_link() {
        let mut page = eventful_page();
        assert_eq!(page.screen.status.length, 12);
        assert_eq!(open(&eventful_lesson(), Some(&page.saved())).screen, page.screen);
        let linked = Page::resume(None, &page.export(Format::Link)).screen;
        assert_eq!((linked.timeline, linked.servers, linked.model), (page.screen.timeline, page.screen.servers, page.screen.model));
    }

    fn going_back_brings_back_each_server_as_it_was() {
        let mut page = eventful_page();
        assert_eq!((page.screen.servers[0].role, keys(&page, 1)), (ServerRole::ReplacedBy(1), Vec::new()));
        page.send(Request::Seek(7));
        let [main, copy, database] = &page.screen.servers[..] else { panic!("{:?}", page.screen.servers) };
        assert_eq!([main.role, copy.role, database.role], [ServerRole::Primary, ServerRole::ReplicaOf(0), ServerRole::Database { reads: 0, writes: 1 }]);
        assert!(copy.behind == 2 && copy.in_flight[0].en.starts_with("SET k tok-") && copy.in_flight[1].en.starts_with("DEL"));
        assert_eq!((keys(&page, 1).len(), keys(&page, 2)), (1, vec!["row=b".into()]));
        page.send(Request::Step);
        assert!(page.screen.server_keys[&1].rows.iter().any(|key| key.name == "k" && key.changed && !key.evictable));
    }

    fn the_timeline_says_what_was_lost_and_where() {
        let page = eventful_page();
        let rows = &page.screen.timeline.rows;
        assert_eq!((rows[1].label.as_str(), rows[1].server, rows[1].arrows[0].label.as_str()), ("db:set row b", 2, "true"));
        assert_eq!((rows[2].lost, rows[2].arrows[0].label.as_str(), rows[2].arrows[0].lost), (Some(Lost::Reply), "OK", true));
        assert_eq!((rows[3].lost, rows[3].arrows.len(), rows[4].thread), (Some(Lost::Command), 0, 1));
        assert_eq!(rows[10].kind, StepKind::Failover { from: 0, lost: 1 });
        assert_eq!(page.lines(0), ["copy> SET k 1", "(error) READONLY You can't write against a read only replica."]);
        assert_eq!(page.screen.monitor.rows.len(), 2, "the database's queries are not Redis commands");
    }

    fn a_script_is_traced_on_the_server_that_ran_it() {
        let servers = "[[server]]\nname = 'a'\n[[server]]\nname = 'b'";
        let mut page = open(&file(servers, &["connect('b'):eval('redis.call(\"SET\", \"k\", 1)\\nreturn 1', 0)"]), None);
        page.steps(&[0]);
        page.send(Request::OpenTrace(page.screen.timeline.rows[0].script.unwrap()));
        assert!(keys(&page, 1).is_empty());
        page.send(Request::SeekTrace(9));
        assert_eq!((keys(&page, 1), page.screen.keys.total), (vec!["k=1".into()], 0));
    }

    fn the_export_has_what_took_effect_since_the_last_restart() {
        let program = "for _, key in ipairs({'a', 'b', 'c'}) do pcall(client.incr, client, key) end db:set('k', 1)";
        let mut page = open(&file("setup = 'SET k 1'\n[database]", &[program]), None);
        page.send(Request::Turn(ThreadId::main(0), Way::LosingCommand));
        page.send(Request::Turn(ThreadId::main(0), Way::LosingReply));
        page.send(Request::Evict(page.key("k").id.clone()));
        assert_eq!(page.export(Format::RedisCli), "SET k 1\nINCR b\nDEL k\n");
        page.send(Request::Restart(0));
        page.steps(&[0, 0]);
        assert_eq!(page.export(Format::RedisCli), "INCR c\n");
        assert!(eventful_page().refusal(Request::Export(Format::RedisCli)).contains("several servers"));
    }

    fn a_request_for_something_that_is_not_there_is_refused() {
        let mut page = open(&eventful_lesson(), None);
        for request in [
            Request::Turn(ThreadId { client: 0, thread: u32::MAX }, Way::Plainly),
            Request::Turn(ThreadId::main(9), Way::LosingReply),
            Request::Turn(ThreadId::main(0), Way::Choosing(2)),
            Request::Turn(SECOND, Way::Choosing(0)),
            Request::Cut { client: 0, connection: 7 },
            Request::Replicate(0),
            Request::Replicate(1),
            Request::Restart(2),
            Request::Failover(0),
            Request::Evict("nothing".into()),
            Request::Attach { console: 0, server: 2 },
            Request::Attach { console: u32::MAX, server: 1 },
        ] {
            page.refusal(request);
        }
        assert_eq!(page.screen.status.length, 0);
    }

    fn servers_can_be_edited_away_under_a_run_that_uses_them() {
        let mut page = open(&eventful_lesson(), None);
        page.send(Request::Attach { console: 0, server: 1 });
        page.enter(0, "PING");
        let mut model = page.screen.model.clone();
        (model.servers, model.database) = (Vec::new(), Some(vec![("k".into(), "1".into()); 2]));
        page.start(Request::Edit(model.clone()));
        assert!(page.screen.mistakes[0].problem.message.en.contains("two rows"));
        model.database = None;
        page.start(Request::Edit(model));
        assert_eq!((page.screen.servers.len(), page.enter(0, "PING").as_str()), (1, "PONG"));
    }

    fn a_schedule_with_more_failures_than_the_exercise_allows_does_not_pass() {
        let head = format!("explore.drops = 1\n{}[exercise]\nkind = 'break'\ntask = 't'", super::always("redis.call('LLEN', 'q') < 3"));
        let program = "for _ = 1, 3 do if pcall(client.rpush, client, 'q', 1) then break end end";
        let mut page = open(&file(&head, &[program]), None);
        page.send(Request::StartExercise);
        for way in [Way::LosingReply, Way::LosingReply, Way::Plainly] {
            page.send(Request::Turn(ThreadId::main(0), way));
        }
        page.send(Request::CheckExercise);
        let judgement = page.screen.exercise.unwrap();
        assert!(judgement.verdict == Verdict::Broken && judgement.message.en.contains("breaks more connections"), "{judgement:?}");
    }
}
