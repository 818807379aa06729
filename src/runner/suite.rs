//! The part of test discovery that the judge asks for. No language is described yet.

pub struct Declared {
    pub tests: Vec<Test>,
    pub focus: Option<u32>,
}

/// A test that a file declares.
#[derive(Clone)]
pub struct Test {
    /// Its own name.
    pub name: String,
    /// Enclosing suites, outermost first.
    pub suites: Vec<String>,
}

pub fn declared(_path: &str, _text: &str) -> Option<Declared> {
    None
}
