mod languages;
mod projects;

use crate::suite::{Alone, Judged, Verdict, judge};

/// A verdict as one word: a placeholder's is its reason.
fn word(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Real => "real",
        Verdict::Skipped { .. } => "skipped",
        Verdict::Todo => "todo",
        Verdict::Suppressed { .. } => "suppressed",
        Verdict::Placeholder(placeholder) => placeholder.reason.code(),
    }
}

fn alone(path: &str, text: &str) -> Judged {
    judge(path, text, &Alone::default()).unwrap()
}

#[test]
fn flags_exactly_the_labelled_placeholders() {
    #[derive(serde::Deserialize)]
    struct Case {
        name: String,
        path: String,
        content: String,
        flagged: Vec<String>,
    }
    let cases: Vec<Case> =
        serde_json::from_str(include_str!("../../../../fixtures/cases/placeholders.json")).unwrap();
    for Case { name, path, content, flagged } in cases {
        for text in [content.clone(), format!("\u{feff}{}", content.replace('\n', "\r\n"))] {
            let judged = alone(&path, &text);
            let found =
                judged.tests.iter().filter(|one| one.verdict != Verdict::Real).map(|one| &*one.test.name);
            assert_eq!(found.collect::<Vec<_>>(), flagged, "{name}");
            assert!(!judged.tests.is_empty() && !judged.has_syntax_error, "{name}");
        }
    }
}
