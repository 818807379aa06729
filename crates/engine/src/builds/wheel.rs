//! Rebuilds a Python project's modules with its own build backend. Start at [`rebuild`].
//!
//! Every backend can build a wheel, so one is built in the temp folder and its modules are taken out.
//! Nothing is installed in the project's environment.

use std::io;
use std::path::{Path, PathBuf};

use base::git::native_path;
use base::path;

use super::{outputs, quoted};
use crate::runner::{self, Failure, FailureKind, Site};

/// Whether Python could import a file of this name as a compiled module.
pub fn is_extension(name: &str) -> bool {
    matches!(path::extension(name), "so" | "pyd")
}

/// A module's path without its tag and extension, such as `.cpython-313-darwin.so`.
pub fn bare(module: &str) -> &str {
    let name = path::name(module);
    &module[..module.len() - name.len() + name.find('.').unwrap_or(name.len())]
}

/// Builds the project in `folder`, and replaces each of its `modules` at `site`.
pub fn rebuild(site: &Site, folder: &str, python: &Path, modules: &[String]) -> Result<(), Failure> {
    let io = |cause: io::Error| Failure::new(FailureKind::Error, &cause.to_string());
    let temporary = tempfile::tempdir().map_err(io)?;
    let [wheels, unpacked] = ["wheels", "unpacked"].map(|name| temporary.path().join(name));
    let site = &with_own_folders(site, temporary.path()).map_err(io)?;
    let word = |path: &Path| quoted(&path.to_string_lossy());
    let (python, run) = (word(python), |line: String| runner::run_shell(site, folder, &line));

    // A virtualenv of uv has no pip.
    let (frontend, is_pip) = match run(format!("{python} -m pip --version")) {
        Ok(()) => {
            (format!("{python} -m pip wheel --no-deps --verbose --wheel-dir {} .", word(&wheels)), true)
        }
        Err(_) => (format!("uv build --wheel --python {python} --out-dir {}", word(&wheels)), false),
    };
    // The installed backend needs no network. If there is none, the frontend fetches it into a temporary
    // folder.
    let checked = if is_pip { " --check-build-dependencies" } else { "" };
    run(format!("{frontend} --no-build-isolation{checked}")).or_else(|failure| match failure.kind {
        FailureKind::Load => run(frontend),
        _ => Err(failure),
    })?;
    for wheel in files_in(&wheels).filter(|file| file.extension().is_some_and(|it| it == "whl")) {
        run(format!("{python} -m zipfile --extract {} {}", word(&wheel), word(&unpacked)))?;
    }

    let built = files_in(&unpacked)
        .filter_map(|file| Some(file.strip_prefix(&unpacked).ok()?.to_str()?.replace('\\', "/")));
    let built: Vec<_> = built.collect();
    for module in modules {
        let is_it = |file: &&String| {
            path::extension(file) == path::extension(module)
                && format!("/{}", bare(module)).ends_with(&format!("/{}", bare(file)))
        };
        // Some projects fall back on pure Python when their C does not compile.
        let missing = || {
            Failure::new(
                FailureKind::Load,
                &format!("the wheel that it built has no {}.", path::name(module)),
            )
        };
        let file = built.iter().filter(is_it).max_by_key(|file| file.len()).ok_or_else(missing)?;
        // Another tag may be that of another Python. Any tag that this Python prefers to the new one is
        // replaced.
        let is_shadowing = path::name(module).matches('.').count() > 1 && path::name(file).contains(".abi3.");
        let own = site.root.join(native_path(module));
        for target in [own.with_file_name(path::name(file))].into_iter().chain(is_shadowing.then_some(own)) {
            outputs::copy(&unpacked.join(file), &target).map_err(io)?;
        }
    }
    Ok(())
}

/// Makes setuptools build in `folder`. It would otherwise reuse the objects in the project's `build` folder
/// by their dates, and leave more there.
fn with_own_folders(site: &Site, folder: &Path) -> io::Result<Site> {
    let (config, shown) = (folder.join("setup.cfg"), folder.display().to_string().replace('%', "%%"));
    let text = format!("[build]\nbuild_base = {shown}/build\nforce = 1\n[egg_info]\negg_base = {shown}\n");
    std::fs::write(&config, text)?;
    let own =
        [("DIST_EXTRA_CONFIG".into(), config.into()), ("MATURIN_PEP517_ARGS".into(), "--profile dev".into())];
    Ok(Site { env: own.into_iter().chain(site.env.clone()).collect(), ..site.clone() })
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build()
        .flatten()
        .map(ignore::DirEntry::into_path)
}
