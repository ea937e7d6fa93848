//! What is being run, and how that stands to the guide and the exercise.

use redstep_course::Lesson;
use redstep_protocol::{Choices, Part};

use crate::variants::{Kind, Variants};

pub(super) fn choices(variants: &Variants) -> Choices {
    let mut choices = variants.choices();
    let Some(lesson) = &variants.lesson else { return choices };
    let (start, _) = lesson.run_to_page(variants.page as usize);
    choices.on_page = variants.current == start.variant && lesson.scenario(&start) == *variants.scenario();
    choices.is_own_answer = variants.tab().kind == Kind::Exercise;
    if choices.in_exercise {
        for (part, is_editable) in given_parts(lesson, variants) {
            choices.given.push(part);
            choices.locked.extend((!is_editable).then_some(part));
        }
    }
    choices
}

/// Every part but the learner's own scripts, and whether the judge takes the learner's code for it.
fn given_parts(lesson: &Lesson, variants: &Variants) -> Vec<(Part, bool)> {
    let (Some(exercise), Some(starter)) = (&lesson.exercise, lesson.starter()) else { return Vec::new() };
    let scenario = variants.scenario();
    let mut parts = vec![(Part::Setup, false)];
    for (index, role) in (0..).zip(&scenario.roles) {
        parts.push((Part::Program(index), exercise.may_edit_client(&role.name)));
    }
    for given in &starter.scripts {
        let index = scenario.scripts.iter().position(|script| script.name == given.name);
        parts.extend(index.map(|index| (Part::Script(index as u32), exercise.may_edit_script(&given.name))));
    }
    parts.extend((0..scenario.properties.len() as u32).map(|index| (Part::Property(index), false)));
    parts
}
