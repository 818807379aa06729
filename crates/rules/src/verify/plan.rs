//! Which check covers which file, by the settings and their preset.

use std::num::NonZeroU32;

use base::config::{Covered, Globs, LineLimit, MaxLines, Preset, Settings, Severities};
use base::path;
use select::conventions::{self, Language};

use super::layers::Layers;
use super::{Check, Severity};

/// SAMA's limit, and that of the rule when no setting gives one.
pub const DEFAULT_MAX_LINES: NonZeroU32 = NonZeroU32::new(700).unwrap();
pub const SAMA_FILES: &str = "src/c[0-9][0-9]_*.ts";
pub const SAMA_HEADINGS: [(&str, &[Check]); 4] = [
    ("Sorted", &[Check::LayerOrder]),
    ("Architecture", &[Check::KnownLayer]),
    ("Modeled", &[Check::SiblingTest]),
    ("Atomic", &[Check::MaxLines, Check::Placeholder, Check::Unparsed]),
];
/// Other people's code, even when it is committed.
const FOREIGN_FOLDERS: [&str; 4] = ["node_modules", "vendor", "third_party", "site-packages"];

/// The checks that are on. `None` is off.
#[derive(Default)]
pub struct Plan {
    pub is_sama: bool,
    pub placeholder: Option<Covered>,
    pub layers: Option<Layers>,
    pub known_layer: Option<Covered>,
    pub sibling_test: Option<Covered>,
    pub untested: Option<Covered>,
    pub max_lines: Option<MaxLines>,
    pub exclude: Globs,
    /// The only file or folder that is checked.
    pub within: String,
}

impl Plan {
    /// Each setting that is given replaces its part of the preset.
    pub fn of(settings: &Settings) -> Self {
        let preset = settings.preset.map(Self::of_preset).unwrap_or_default();
        let covered = |given: &Option<Covered>, preset| {
            given.clone().or(preset).filter(|covered| !matches!(covered, Covered::All(false)))
        };
        let layers = (!settings.layers.is_empty()).then(|| Layers::declared(&settings.layers));
        let layers = layers.or(preset.layers).map(|layers| layers.allowing(&settings.layer_exceptions));
        Self {
            is_sama: preset.is_sama,
            placeholder: covered(&settings.placeholder, Some(Covered::All(true))),
            known_layer: covered(&settings.known_layer, preset.known_layer),
            layers,
            sibling_test: covered(&settings.sibling_test, preset.sibling_test),
            untested: covered(&settings.untested, None),
            max_lines: settings.max_lines.clone().or(preset.max_lines),
            exclude: settings.verify_exclude.clone(),
            within: String::new(),
        }
    }

    /// The preset as its standard states it, whatever the settings say.
    pub fn of_preset(Preset::Sama: Preset) -> Self {
        let glob = |pattern: &str| Globs::new(vec![pattern.into()]).expect("the preset's globs are valid");
        let files = glob(SAMA_FILES);
        let modeled =
            Severities { error: glob("src/c32_*.ts"), notice: glob("src/c31_*.ts"), ..Severities::default() };
        Self {
            is_sama: true,
            placeholder: Some(Covered::Errors(files.clone())),
            layers: Some(Layers::by_prefix()),
            known_layer: Some(Covered::Errors(files.clone())),
            sibling_test: Some(Covered::BySeverity(modeled)),
            max_lines: Some(MaxLines::ByGlob(vec![LineLimit { files, max: DEFAULT_MAX_LINES }])),
            ..Self::default()
        }
    }

    /// The checks that are on.
    pub fn checks(&self) -> Vec<Check> {
        let all = [
            (Check::Placeholder, self.placeholder.is_some()),
            (Check::LayerOrder, self.layers.is_some()),
            (Check::KnownLayer, self.known_layer.is_some()),
            (Check::SiblingTest, self.sibling_test.is_some()),
            (Check::Untested, self.untested.is_some()),
            (Check::MaxLines, self.max_lines.is_some()),
        ];
        all.into_iter().filter_map(|(check, is_on)| is_on.then_some(check)).collect()
    }

    /// What a finding of `check` in `path` would be, or `None` if the check does not cover it.
    pub fn severity(&self, check: Check, path: &str) -> Option<Severity> {
        let is_foreign = || path::parent(path).split('/').any(|folder| FOREIGN_FOLDERS.contains(&folder));
        if Language::of(path).is_none()
            || conventions::is_inert(path)
            || is_foreign()
            || (path != self.within && path::beneath(path, &self.within).is_none())
            || self.exclude.matches(path)
        {
            return None;
        }
        let covered = match check {
            Check::Placeholder => &self.placeholder,
            Check::KnownLayer => &self.known_layer,
            Check::SiblingTest => &self.sibling_test,
            Check::Untested => &self.untested,
            Check::LayerOrder => return self.layers.as_ref()?.of(path).map(|_| Severity::Error),
            Check::MaxLines => return self.line_limit(path).map(|_| Severity::Error),
            Check::Unparsed | Check::Focused | Check::Disabled => return None,
        };
        match covered.as_ref()? {
            Covered::All(is_on) => is_on.then_some(Severity::Error),
            Covered::Errors(files) => files.matches(path).then_some(Severity::Error),
            Covered::BySeverity(globs) if globs.exclude.matches(path) => None,
            Covered::BySeverity(globs) if globs.error.matches(path) => Some(Severity::Error),
            Covered::BySeverity(globs) if globs.notice.matches(path) => Some(Severity::Notice),
            // Naming only what to leave out means all the rest.
            Covered::BySeverity(globs) => (globs.error.patterns().is_empty()
                && globs.notice.patterns().is_empty())
            .then_some(Severity::Error),
        }
    }

    /// The most lines that `path` may have.
    pub fn line_limit(&self, path: &str) -> Option<u32> {
        match self.max_lines.as_ref()? {
            MaxLines::All(max) => Some(max.get()),
            MaxLines::ByGlob(limits) => {
                limits.iter().find(|limit| limit.files.matches(path)).map(|limit| limit.max.get())
            }
        }
    }
}
