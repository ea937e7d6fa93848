//! The lengths of time that a scenario's own text suggests.

use redstep_protocol::START_MS;

use crate::Scenario;

/// A longer length is taken to be some other kind of number.
const LONGEST_MS: f64 = 40.0 * 86_400_000.0;
const MOST: usize = 40;

/// Each number in the code and each parameter as milliseconds, in rising order: those that could be
/// seconds are read as that too. They only suggest moments to look at, so a wrong guess costs only time.
pub(crate) fn durations(scenario: &Scenario) -> Vec<u64> {
    let parameters = scenario.parameters.iter().map(|parameter| parameter.value as f64);
    let mut durations = Vec::new();
    for number in parameters.chain(scenario.sources().flat_map(numbers)) {
        let is_unix_time = number * 1e3 >= START_MS;
        let could_be_seconds = number < 1e3 || (number % 60.0 == 0.0 && number % 1e3 != 0.0) || is_unix_time;
        let as_seconds = could_be_seconds.then(|| (number * 1e6).round() / 1e3);
        for millis in as_seconds.into_iter().chain((number > 2.0).then_some(number)) {
            // A Unix time stands for the wait until it.
            let millis = if millis >= START_MS { millis - START_MS } else { millis };
            if (1.0..=LONGEST_MS).contains(&millis)
                && millis.fract() == 0.0
                && !(is_unix_time && millis == number)
                && durations.len() < MOST
                && let Err(position) = durations.binary_search(&(millis as u64))
            {
                durations.insert(position, millis as u64);
            }
        }
    }
    durations
}

/// A product such as `15 * 60000` counts as one number.
fn numbers(source: &str) -> Vec<f64> {
    let source = source.replace(" * ", "*");
    let terms = source.split(|letter: char| !letter.is_alphanumeric() && !"._*".contains(letter));
    let product =
        |term: &str| term.split('*').filter_map(|factor| factor.parse::<f64>().ok()).reduce(|a, b| a * b);
    terms.filter_map(product).collect()
}
