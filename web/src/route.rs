//! Addresses. They live in the fragment, so the site works under any path of a static host, and from disk.

use crate::session::Source;

#[derive(Clone, PartialEq)]
pub(crate) enum Route {
    Home,
    Run(Source),
    Teacher,
    MyWork,
    Unknown,
}

impl Route {
    /// Parses `location.hash`.
    pub(crate) fn parse(fragment: &str) -> Self {
        let path = fragment.trim_start_matches(['#', '/']).trim_end_matches('/');
        let (page, rest) = path.split_once('/').unwrap_or((path, ""));
        let rest = js_sys::decode_uri_component(rest).map_or_else(|_| rest.to_owned(), String::from);
        match page.to_ascii_lowercase().as_str() {
            "" => Self::Home,
            "sandbox" => Self::Run(Source::Sandbox),
            "lesson" if rest.is_empty() => Self::Home,
            "lesson" => Self::Run(Source::Lesson(rest)),
            "run" => Self::Run(Source::Link(rest)),
            "teacher" => Self::Teacher,
            "work" => Self::MyWork,
            _ => Self::Unknown,
        }
    }
}

pub(crate) const HOME_ADDRESS: &str = "#/";
pub(crate) const SANDBOX_ADDRESS: &str = "#/sandbox";
pub(crate) const TEACHER_ADDRESS: &str = "#/teacher";
pub(crate) const MY_WORK_ADDRESS: &str = "#/work";

pub(crate) fn lesson_address(name: &str) -> String {
    ["#/lesson/", &String::from(js_sys::encode_uri_component(name))].concat()
}

pub(crate) fn link_address(data: &str) -> String {
    ["#/run/", data].concat()
}
