//! An engine's virtual clock, driven by the real one.

use std::time::{Duration, Instant, SystemTime};

use redstep::{Engine, Event};

pub struct RealClock {
    caught_up_at: Instant,
}

impl RealClock {
    /// A new engine whose time is the real time.
    pub fn start() -> (Self, Engine) {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let clock = Self { caught_up_at: Instant::now() };
        let mut engine = Engine::new(1).starting_at(now.as_millis() as u64);
        engine.advance(Duration::from_micros((now.subsec_micros() % 1000).into()));
        (clock, engine)
    }

    /// Gives the engine the time that has passed.
    pub fn catch_up(&mut self, engine: &mut Engine) -> Vec<Event> {
        engine.advance(self.elapsed())
    }

    /// The time that has passed since the last call.
    pub fn elapsed(&mut self) -> Duration {
        // The engine counts whole microseconds, so the rest is kept for next time.
        let elapsed = Duration::from_micros(self.caught_up_at.elapsed().as_micros() as u64);
        self.caught_up_at += elapsed;
        elapsed
    }
}

/// How long the engine can be left alone.
pub fn until_next_deadline(engine: &Engine) -> Option<Duration> {
    Some(Duration::from_millis(engine.next_deadline()?.saturating_sub(engine.now())))
}
