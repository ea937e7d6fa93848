//! A stand-in for the page: it knows only what updates have told it.

use std::cell::Cell;
use std::collections::BTreeMap;

use redstep_protocol::*;
use redstep_session::Session;

pub const SHOP: &str = include_str!("shop.toml");

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screen {
    pub outline: Option<Outline>,
    pub choices: Choices,
    pub model: Model,
    pub mistakes: Vec<Mistake>,
    pub status: Status,
    pub lanes: Vec<Lane>,
    pub clients: Rows<Client>,
    pub timeline: Rows<Step>,
    pub keys: Rows<Key>,
    pub properties: Vec<PropertyState>,
    pub facts: Vec<Fact>,
    pub monitor: Rows<MonitorLine>,
    pub consoles: Vec<Console>,
    pub lines: BTreeMap<u32, Rows<ConsoleLine>>,
    pub trace: Option<Trace>,
    pub moment: Moment,
    pub race: Option<Search>,
    pub exercise: Option<Search>,
    pub servers: Vec<ServerState>,
    pub server_keys: BTreeMap<u32, Rows<Key>>,
}

pub struct Page {
    pub session: Session,
    pub screen: Screen,
    pub journal: Vec<String>,
}

/// Each look at it takes a millisecond, so that slices end and checkpoints fall the same way every time.
fn stopwatch() -> f64 {
    thread_local!(static NOW: Cell<f64> = const { Cell::new(0.0) });
    NOW.replace(NOW.get() + 1.0)
}

impl Page {
    pub fn sandbox() -> Self {
        Self::open(Open::default())
    }

    pub fn lesson(file: &str) -> Self {
        Self::open(Open { name: "shop".into(), lesson: Some(file.into()), ..Open::default() })
    }

    pub fn resume(lesson: Option<&str>, run: &str) -> Self {
        Self::open(Open { lesson: lesson.map(String::from), run: Some(run.into()), ..Open::default() })
    }

    pub fn open(open: Open) -> Self {
        let mut page =
            Self { session: Session::new(stopwatch), screen: Screen::default(), journal: Vec::new() };
        for pane in [Pane::Clients, Pane::Timeline, Pane::Keys, Pane::Monitor]
            .into_iter()
            .chain((0..3).map(Pane::Console))
        {
            page.send(Request::Watch { pane, window: Window { first: None, count: 40 } });
        }
        page.send(Request::Open(open));
        page
    }

    /// Sends a request that must not be refused, and waits for its background work.
    pub fn send(&mut self, request: Request) -> Option<Change> {
        let mut result = self.start(request.clone());
        while self.session.has_work() {
            let update = self.session.work();
            result = self.take(update).or(result);
        }
        assert!(!matches!(result, Some(Change::Refused(_))), "{request:?} gave {result:?}");
        result
    }

    pub fn start(&mut self, request: Request) -> Option<Change> {
        let update = self.session.handle(request);
        assert!(update.answer);
        self.take(update)
    }

    /// The reason, in English.
    pub fn refusal(&mut self, request: Request) -> String {
        match self.start(request) {
            Some(Change::Refused(problems)) => {
                assert_ne!(problems[0].message.en, problems[0].message.zh);
                problems[0].message.en.clone()
            }
            other => panic!("not refused: {other:?}"),
        }
    }

    pub fn steps(&mut self, clients: &[u32]) {
        clients.iter().for_each(|&client| _ = self.send(Request::StepClient(client)));
    }

    /// Types into a console, and gives the last line that it then shows.
    pub fn enter(&mut self, console: u32, text: &str) -> String {
        self.send(Request::Type { console, text: text.into() });
        self.lines(console).pop().unwrap_or_default()
    }

    /// A console's lines, without Redstep's notes.
    pub fn lines(&self, console: u32) -> Vec<String> {
        let lines = self.screen.lines.get(&console).into_iter().flat_map(|lines| &lines.rows);
        lines.filter(|line| line.kind != LineKind::Note).map(|line| line.text.clone()).collect()
    }

    pub fn last_line(&self, console: u32) -> &ConsoleLine {
        self.screen.lines[&console].rows.last().unwrap()
    }

    pub fn key(&self, name: &str) -> &Key {
        let found = self.screen.keys.rows.iter().find(|key| key.name == name);
        found.unwrap_or_else(|| panic!("no card for {name}: {:?}", self.screen.keys))
    }

    pub fn values(&self, name: &str) -> Vec<&str> {
        self.key(name).items.iter().map(|item| item.value.as_str()).collect()
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Model)) {
        let mut model = self.screen.model.clone();
        change(&mut model);
        self.send(Request::Edit(model));
    }

    pub fn export(&mut self, format: Format) -> String {
        match self.send(Request::Export(format)) {
            Some(Change::Exported(_, text)) => text,
            other => panic!("not exported: {other:?}"),
        }
    }

    pub fn saved(&self) -> String {
        self.journal.join("\n")
    }

    fn take(&mut self, update: Update) -> Option<Change> {
        let mut result = None;
        let screen = &mut self.screen;
        for change in update.changes {
            match change {
                Change::Opened(outline) => *screen = Screen { outline, ..Screen::default() },
                Change::Choices(choices) => screen.choices = choices,
                Change::Model(model) => screen.model = model,
                Change::Mistakes(mistakes) => screen.mistakes = mistakes,
                Change::Status(status) => screen.status = status,
                Change::Lanes(lanes) => screen.lanes = lanes,
                Change::Servers(servers) => screen.servers = servers,
                Change::ServerKeys(server, patch) => {
                    screen.server_keys.entry(server).or_default().apply(patch);
                    // A server that has lost its keys looks like one that never had any.
                    screen.server_keys.retain(|_, keys| keys.total > 0);
                }
                Change::Clients(patch) => screen.clients.apply(patch),
                Change::Timeline(patch) => screen.timeline.apply(patch),
                Change::Keys(patch) => screen.keys.apply(patch),
                Change::Properties(properties) => screen.properties = properties,
                Change::Facts(facts) => screen.facts = facts,
                Change::Monitor(patch) => screen.monitor.apply(patch),
                Change::Consoles(consoles) => screen.consoles = consoles,
                Change::ConsoleLines(console, patch) => screen.lines.entry(console).or_default().apply(patch),
                Change::Trace(trace) => screen.trace = trace,
                Change::Moment(moment) => screen.moment = moment,
                Change::Race(race) => screen.race = race,
                Change::Exercise(exercise) => screen.exercise = exercise,
                Change::Journal(journal) => journal.apply(&mut self.journal),
                other => result = Some(other),
            }
        }
        screen.lines.retain(|_, lines| lines.total > 0);
        result
    }
}
