//! Talking to the worker, and noticing when it no longer answers.

use std::collections::VecDeque;

use leptos::prelude::*;
use redstep_protocol::limits::WORKER_SILENCE_SECONDS;
use redstep_protocol::{Change, Message, Pane, Problem, Request, Search, Update, Verdict, Window};
use wasm_bindgen::prelude::*;

use super::{HEARTBEAT_MS, Notice, Session, Topic, set_if_changed};
use crate::host::{Worker, describe};

/// Silence for this long brings up the Stop button.
const SLOW_MS: u32 = 750;

/// How a request ended. State has been applied to the session's signals by the time this is seen.
pub(crate) enum Answer {
    /// With the result, if the request has one.
    Done(Option<Change>),
    Refused(Vec<Problem>),
    /// The worker ended first. The user has been told.
    Lost,
}

type Callback = Box<dyn FnOnce(Answer)>;

/// One worker. Dropping this ends it.
pub(super) struct Connection {
    worker: Worker,
    unanswered: VecDeque<Option<Callback>>,
    /// Counted in heartbeats rather than read from a clock, so a laptop's sleep does not count.
    silent_ms: u32,
    _listeners: [Closure<dyn Fn(JsValue)>; 2],
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.stop();
    }
}

impl Connection {
    fn post(&mut self, request: &Request, callback: Option<Callback>) {
        if let Ok(request) = serde_wasm_bindgen::to_value(request) {
            self.worker.post(request);
            self.unanswered.push_back(callback);
        }
    }
}

impl Session {
    /// Sends a request. If it is refused, the user sees why.
    pub(crate) fn send(self, request: Request) {
        self.post(request, None);
    }

    /// Sends a request and hands over its answer. The caller's view may be gone by then, so `then` should
    /// read the view's own signals with `try_get`.
    pub(crate) fn ask(self, request: Request, then: impl FnOnce(Answer) + 'static) {
        self.post(request, Some(Box::new(then)));
    }

    /// Says which rows of a pane are on show. A restarted worker is told again.
    pub(crate) fn watch(self, pane: Pane, window: Window) {
        let Some(inner) = self.inner.try_get_value() else { return };
        let mut windows = inner.windows.borrow_mut();
        if !windows.contains(&(pane, window)) {
            windows.retain(|(other, _)| *other != pane);
            windows.push((pane, window));
            self.send(Request::Watch { pane, window });
        }
    }

    /// Ends whatever is running. A worker that is not listening is replaced.
    pub(crate) fn stop(self) {
        self.playing.set(false);
        if self.slow.get_untracked() {
            self.recover(text!("Stopped.", "已停止。"));
        } else {
            self.send(Request::Cancel);
        }
    }

    /// Starts the worker, unless it is running.
    pub(crate) fn connect(self) {
        let inner = self.inner();
        if inner.connection.borrow().is_some() {
            return;
        }
        let on_message = Closure::new(move |message| self.receive(message));
        let on_unavailable = Closure::new(move |error| {
            let reason = describe(error);
            self.disconnect();
            self.fail(text!(
                "The engine could not be loaded. Check your connection, then try again. ({reason})",
                "引擎加载失败。请检查网络后重试。（{reason}）",
            ));
        });
        let mut connection = Connection {
            worker: inner.host.start_worker(&on_message, &on_unavailable),
            unanswered: VecDeque::new(),
            silent_ms: 0,
            _listeners: [on_message, on_unavailable],
        };
        for &(pane, window) in inner.windows.borrow().iter() {
            connection.post(&Request::Watch { pane, window }, None);
        }
        inner.connection.replace(Some(connection));
    }

    pub(super) fn disconnect(self) {
        self.slow.set(false);
        self.playing.set(false);
        if let Some(mut connection) = self.inner().connection.take() {
            connection.unanswered.drain(..).flatten().for_each(|callback| callback(Answer::Lost));
        }
    }

    pub(super) fn awaits_answer(self) -> bool {
        self.inner().connection.borrow().as_ref().is_some_and(|connection| !connection.unanswered.is_empty())
    }

    pub(super) fn check_on_worker(self) {
        let is_running = |search: &Option<Search>| {
            search.as_ref().is_some_and(|search| search.verdict == Verdict::Running)
        };
        let owes_news = self.awaits_answer()
            || self.status.read_untracked().pending > 0
            || is_running(&self.race.read_untracked())
            || is_running(&self.exercise.read_untracked());
        let silent_ms = self.inner().connection.borrow_mut().as_mut().map_or(0, |connection| {
            let is_silent = owes_news && connection.worker.started();
            connection.silent_ms = if is_silent { connection.silent_ms + HEARTBEAT_MS } else { 0 };
            connection.silent_ms
        });
        set_if_changed(self.slow, silent_ms >= SLOW_MS);
        if silent_ms >= WORKER_SILENCE_SECONDS * 1000 {
            self.recover(text!(
                "The engine did not answer for {WORKER_SILENCE_SECONDS} seconds.",
                "引擎已有 {WORKER_SILENCE_SECONDS} 秒没有响应。",
            ));
        }
    }

    fn post(self, request: Request, callback: Option<Callback>) {
        let Some(inner) = self.inner.try_get_value() else { return };
        // Whatever the user does next must meet the code as they now have it.
        if !matches!(
            request,
            Request::Open(_)
                | Request::Cancel
                | Request::Tick(_)
                | Request::Watch { .. }
                | Request::ListCommands
        ) {
            self.send_edit();
        }
        if matches!(request, Request::Type { .. } | Request::Example { .. }) {
            self.catch_up_with_real_time();
        }
        let mut connection = inner.connection.borrow_mut();
        if let Some(connection) = connection.as_mut() {
            connection.post(&request, callback);
        } else if let Some(callback) = callback {
            drop(connection);
            callback(Answer::Lost);
        }
    }

    fn receive(self, message: JsValue) {
        let reason = match serde_wasm_bindgen::from_value(message) {
            Ok(Message::Update(update)) => return self.take_update(*update),
            Ok(Message::Failed(reason)) => reason,
            Err(error) => describe(error.into()),
        };
        self.recover(text!("The engine crashed ({reason}).", "引擎崩溃了（{reason}）。"));
    }

    fn take_update(self, update: Update) {
        let callback = self.inner().connection.borrow_mut().as_mut().and_then(|connection| {
            connection.silent_ms = 0;
            if update.answer { connection.unanswered.pop_front().flatten() } else { None }
        });
        set_if_changed(self.slow, false);
        self.note_whether_opened(update.changes.iter().any(|change| matches!(change, Change::Opened(_))));
        let result = update.changes.into_iter().fold(None, |result, change| self.apply(change).or(result));
        match (callback, result) {
            (Some(callback), Some(Change::Refused(problems))) => callback(Answer::Refused(problems)),
            (Some(callback), result) => callback(Answer::Done(result)),
            (None, Some(Change::Refused(problems))) => self.report(problems),
            (None, _) => {}
        }
        self.note_end_of_replay();
    }

    /// Tells the user why a request was refused.
    pub(crate) fn report(self, problems: Vec<Problem>) {
        self.notify(Notice { topic: Topic::Refusal, problems, remedies: Vec::new() });
    }
}
