//! Reads a `Cargo.toml`, of a package or of a workspace.

use serde_json::Value as Json;

use super::{Known, entries};
use crate::scan::packages::{Outline, Role, parse_toml};

const TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];
const TOP: Known = Known {
    metadata: "",
    skipped: "package workspace target badges lints dependencies dev-dependencies build-dependencies",
};
const PACKAGE: Known = Known {
    metadata: "version description authors license license-file readme homepage repository documentation keywords \
        categories",
    skipped: "publish include exclude metadata",
};
const WORKSPACE: Known = Known { metadata: "", skipped: "package dependencies lints metadata" };
const LINTS: Known = Known { metadata: "", skipped: "clippy rustdoc" };
const METADATA: Known = Known {
    metadata: "",
    skipped: "docs release dist binstall deb generate-rpm cargo-machete cargo-udeps playground",
};
const TARGET: Known = Known { metadata: "", skipped: "dependencies dev-dependencies build-dependencies" };

/// Reads a `Cargo.toml`.
pub fn read(text: &str) -> Result<Outline, String> {
    let toml = parse_toml(text)?;
    let mut outline = Outline::default();
    TOP.add(&mut outline, "", &toml);
    PACKAGE.add(&mut outline, "package.", &toml["package"]);
    PACKAGE.add(&mut outline, "workspace.package.", &toml["workspace"]["package"]);
    WORKSPACE.add(&mut outline, "workspace.", &toml["workspace"]);
    LINTS.add(&mut outline, "lints.", &toml["lints"]);
    LINTS.add(&mut outline, "workspace.lints.", &toml["workspace"]["lints"]);
    for table in ["package", "workspace"] {
        METADATA.add(&mut outline, &format!("{table}.metadata."), &toml[table]["metadata"]);
    }
    for (platform, tables) in entries(&toml["target"]) {
        TARGET.add(&mut outline, &format!("target.{platform}."), tables);
    }
    for (platform, tables) in entries(&toml["target"]).chain([("", &toml)]) {
        for table in TABLES {
            declare_all(&mut outline, (platform, table), &tables[table], Role::Library);
        }
    }
    // These do nothing until a member asks for them.
    declare_all(&mut outline, ("", "workspace"), &toml["workspace"]["dependencies"], Role::Tool);
    Ok(outline.finished())
}

fn declare_all(outline: &mut Outline, place: (&str, &str), table: &Json, role: Role) {
    for (name, dependency) in entries(table) {
        outline.declare(name, role, (place, dependency.to_string()));
        // The lockfile knows a renamed crate by a name that no code imports.
        if let Some(published) = dependency["package"].as_str().filter(|_| dependency["path"].is_null()) {
            outline.declare(published, Role::Toolchain, place);
        }
    }
}
