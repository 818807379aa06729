//! Writes the files that a project lacks, and says what to add to those that it has.

use std::path::Path;

use serde::Serialize;

use super::doctor::{self, Finding, Status};
use super::git_hook::GitHook;
use super::{Agent, Survey, hooks, probity};
use crate::disk;
use crate::error::{Error, Result};
use crate::path::Root;
use crate::select::Project;

const SKILL: &str = include_str!("../../skills/probity-impact/SKILL.md");

/// What to set up besides Probity's config.
#[derive(Debug, Default)]
pub struct Request {
    /// The agents that should call Probity.
    pub agents: Vec<Agent>,
    /// The git pre-commit hook.
    pub git_hook: bool,
    /// The skill file, for each of the agents or else for Claude Code.
    pub skill: bool,
}

/// The result of `init`.
#[derive(Debug, Serialize)]
pub struct Report {
    /// What the project has.
    #[serde(flatten)]
    pub survey: Survey,
    /// What became of each file.
    pub files: Vec<Step>,
    /// What is still needed before the rules take effect.
    pub next: Vec<Finding>,
}

/// One file of the set-up.
#[derive(Debug, Serialize)]
pub struct Step {
    /// Relative to the root, where it lies beneath it.
    pub path: String,
    /// Whether it was written now. No file that exists is touched.
    pub created: bool,
    /// The lines that the user should add to it.
    pub add: Option<String>,
}

/// Sets `project` up.
pub fn init(project: &Project, request: &Request) -> Result<Report> {
    let root = &project.config.root;
    // Whatever can fail comes before the first write.
    let survey = Survey::of(project)?;
    let git_hook = request.git_hook.then(|| GitHook::of(project.repo()?)).transpose()?;
    let outer_config = probity::Config::find(root.path()).filter(|config| config.folder() != root.path());

    let mut files = vec![config(root)?];
    for &agent in &request.agents {
        files.push(agent_hook(agent, root)?);
    }
    files.extend(git_hook.map(|hook| pre_commit(&hook, root)).transpose()?);
    if request.skill {
        let agents = if request.agents.is_empty() { &[Agent::ClaudeCode] } else { request.agents.as_slice() };
        for agent in agents {
            let file = root.join(agent.skills_folder()).join("probity-impact/SKILL.md");
            files.push(Step::create(root, &file, SKILL, false)?);
        }
    }

    let mut next = [doctor::runners(project, &survey), doctor::installation(root)].concat();
    // Where lines were printed for an agent's settings, they are the next step.
    if request.agents.is_empty() {
        next.extend(doctor::agent_hooks(root));
    }
    next.retain(|finding| finding.status == Status::Problem);
    next.extend(outer_config.map(|outer| {
        let message = format!(
            "Probity loads only the nearest config, so {} no longer applies here.",
            outer.file.display()
        );
        Finding::warning("config", message, "Copy any of its rules that you want into the new one.")
    }));
    Ok(Report { survey, files, next })
}

fn config(root: &Root) -> Result<Step> {
    match probity::Config::find(root.path()).filter(|config| config.folder() == root.path()) {
        Some(config) => Ok(Step::keep(root, &config.file, config.missing_lines(root))),
        None => Step::create(root, &root.join(probity::CONFIG_FILES[0]), &probity::new_config(root), false),
    }
}

fn agent_hook(agent: Agent, root: &Root) -> Result<Step> {
    if let Some(hook) = hooks::of(agent, root).into_iter().flatten().find(|hook| hook.agent == agent.name()) {
        return Ok(Step { path: hook.file, created: false, add: None });
    }
    let settings = format!("{:#}\n", agent.hook_settings());
    let step = Step::create(root, &root.join(agent.hook_file()), &settings, false)?;
    Ok(Step { add: (!step.created).then_some(settings), ..step })
}

fn pre_commit(hook: &GitHook, root: &Root) -> Result<Step> {
    let step = if hook.is_shared {
        Step::keep(root, &hook.file, None)
    } else {
        Step::create(root, &hook.file, &hook.script(), true)?
    };
    Ok(Step { add: (!hook.is_in_place()).then(|| format!("{}\n", hook.line)), ..step })
}

impl Step {
    fn keep(root: &Root, file: &Path, add: Option<String>) -> Self {
        Self { path: root.shown(file), created: false, add }
    }

    fn create(root: &Root, file: &Path, text: &str, is_executable: bool) -> Result<Self> {
        let is_new = file.symlink_metadata().is_err();
        if is_new {
            std::fs::create_dir_all(file.parent().unwrap_or(file))
                .and_then(|()| disk::write_new(file, text.as_bytes(), is_executable))
                .map_err(|cause| Error::io(file, &cause))?;
        }
        Ok(Self { created: is_new, ..Self::keep(root, file, None) })
    }
}
