//! The `findings` block of a rule case.

use serde_json::Value;

use crate::cases::Case;

const NO_BOUNDARIES: &str = "spec-form low boundaries\n";

/// The lines for `report`, which is what `check` gives as JSON.
pub fn of(report: &Value, case: &Case) -> String {
    let entries = |key: &str| report[key].as_array().unwrap().iter();
    let place = |entry: &Value| format!("{}:{}", entry["file"].as_str().unwrap(), entry["line"]);
    let findings = entries("findings").map(|finding| {
        let fields = ["rule", "severity", "target"].map(|key| finding[key].as_str().unwrap_or("-"));
        format!("{} {}\n", place(finding), fields.join(" "))
    });
    let unjudged = entries("unjudged").map(|entry| format!("{} unjudged\n", place(entry)));
    // Most cases leave out the sections that they have no use for.
    let is_about_sections = case.expected.as_ref().is_some_and(|it| it.contains(NO_BOUNDARIES));
    let lines = findings.chain(unjudged);
    lines.filter(|line| is_about_sections || !line.ends_with(NO_BOUNDARIES)).collect()
}
