//! Formats the result of `verify` as SARIF 2.1.0, which code scanning services read.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rules::checks::{Checked, Finding, Severity, Verification};
use serde_json::{Value, json};

/// The characters to percent-encode: all but a URI's unreserved characters and the slash.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Returns the whole SARIF log, which has one run.
pub fn log(result: &Verification) -> Value {
    let notifications: Vec<_> = result
        .warnings
        .iter()
        .map(|warning| json!({ "level": "warning", "message": message(&warning.message) }))
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": result.checks.iter().map(rule).collect::<Value>(),
            } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications }],
            "results": result.findings.iter().map(entry).collect::<Value>(),
        }],
    })
}

fn rule(&Checked { check, .. }: &Checked) -> Value {
    json!({
        "id": check.name(),
        "shortDescription": { "text": check.description() },
        "fullDescription": { "text": format!("{}.", check.description()) },
        "help": { "text": check.remedy() },
    })
}

fn entry(finding: &Finding) -> Value {
    let uri = utf8_percent_encode(&finding.path, ESCAPED).to_string();
    json!({
        "ruleId": finding.check.name(),
        "level": if finding.severity == Severity::Error { "error" } else { "note" },
        "message": message(&finding.summary()),
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": finding.line },
        } }],
    })
}

/// Builds a SARIF message. Brackets and braces are escaped, since they would make links and placeholders.
fn message(text: &str) -> Value {
    let text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}
