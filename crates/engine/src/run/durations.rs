//! Reads how long each test file took in earlier runs, so that shards can be balanced by time.

use std::path::{Path, PathBuf};

use base::disk;
use base::error::{Code, Error, Result};
use base::path::Root;
use foldhash::HashMap;
use serde::Deserialize;

/// The duration of each test file, in milliseconds.
#[derive(Debug, Default)]
pub struct Durations {
    known: HashMap<String, u64>,
    median: u64,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum File {
    Run { tests: Vec<Timed> },
    Table(HashMap<String, f64>),
}

#[derive(Deserialize)]
struct Timed {
    path: String,
    ms: f64,
}

impl Durations {
    pub(super) fn new(known: HashMap<String, u64>) -> Self {
        let mut times: Vec<_> = known.values().copied().collect();
        times.sort_unstable();
        Self { median: times.get(times.len() / 2).copied().unwrap_or_default(), known }
    }

    /// Reads durations from `files`. Each is the output of `run --json`, or an object from path to
    /// milliseconds. Of several times for one test the longest is used, so the files' order does not matter.
    pub fn read(files: &[PathBuf], root: &Root) -> Result<Self> {
        let mut known = HashMap::default();
        for file in files {
            // A test that was green already, or did not run, has no time.
            for Timed { path, ms } in times_in(file)?.into_iter().filter(|timed| timed.ms > 0.0) {
                let longest: &mut u64 = known.entry(root.relative(&path).unwrap_or(path)).or_default();
                #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it saturates")]
                let ms = ms.ceil() as u64;
                *longest = ms.max(*longest);
            }
        }
        Ok(Self::new(known))
    }

    /// The duration of `test`, or the median if the test is not listed. It is never 0.
    pub(super) fn of(&self, test: &str) -> u64 {
        self.known.get(test).copied().unwrap_or(self.median).max(1)
    }
}

fn times_in(file: &Path) -> Result<Vec<Timed>> {
    let bytes = std::fs::read(file).map_err(|cause| Error::io(file, &cause))?;
    match serde_json::from_str(&disk::decode(&bytes)) {
        Ok(File::Run { tests }) => Ok(tests),
        Ok(File::Table(table)) => Ok(table.into_iter().map(|(path, ms)| Timed { path, ms }).collect()),
        Err(cause) => Err(Error::new(
            Code::InvalidArgument,
            file.display(),
            if cause.is_data() {
                "it holds no durations".into()
            } else {
                format!("it is not JSON ({cause})")
            },
            "Give the output of `run --json`, or an object from each test file to its milliseconds",
        )),
    }
}
