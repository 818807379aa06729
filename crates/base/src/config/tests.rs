use serde_json::json;

use super::*;

fn load(file: &[u8], mut options: Value) -> Result<Settings> {
    let root = tempfile::tempdir().unwrap();
    std::fs::write(root.path().join(SETTINGS_FILE), file).unwrap();
    options["root"] = root.path().to_str().into();
    Config::load(options).map(|config| config.settings)
}

#[test]
fn options_override_the_file_key_by_key() {
    let settings =
        load(br#"{"scan": false, "typeImports": true}"#, json!({"scan": true, "typeImports": null})).unwrap();
    assert!(settings.scan && settings.type_imports);
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    let text = "\u{feff}{\r\n\"scan\": false}\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(!load(text.as_bytes(), json!({})).unwrap().scan);
    assert!(!load(&utf16, json!({})).unwrap().scan);
}

#[test]
fn errors_name_the_source_the_key_and_the_remedy() {
    for (file, options, expected) in [
        (
            r#"{"grpah": "g"}"#,
            json!({}),
            r#"probity-impact.json: unknown key "grpah". Rename it to "graph"."#,
        ),
        (
            "{}",
            json!({"tests": {"Include": "a"}}),
            r#"options: unknown key "tests.Include". Rename it to "include"."#,
        ),
        (r#"{"zzz": 1}"#, json!({}), "Use one of: graph, scan"),
        (r#"{"scan": "no"}"#, json!({}), r#"expected a boolean for "scan""#),
        (r#"{"cache": true}"#, json!({}), r#"expected a string for "cache""#),
        (r#"{"graph": [{"path": "g"}]}"#, json!({}), r#"an object with file and prefix for "graph""#),
        (r#"{"tests": {"include": "a["}}"#, json!({}), r#"missing ']' for "tests.include""#),
        (r#"{"tests": {"include": "!a"}}"#, json!({}), "negation is not supported"),
        ("{\n\"scan\": true,\n}", json!({}), "trailing comma at line 3"),
    ] {
        let error = load(file.as_bytes(), options).unwrap_err();
        assert_eq!(error.code, Code::InvalidSettings);
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn a_glob_covers_the_folders_that_it_matches() {
    let globs = Globs::new(["./e2e/", r"src\*.gen.ts"].map(String::from).into()).unwrap();
    assert!(globs.matches("e2e/a/b.ts") && globs.matches("src/a.gen.ts"));
    assert!(!globs.matches("src/deep/a.gen.ts") && !globs.matches("e2e.ts"));
}
