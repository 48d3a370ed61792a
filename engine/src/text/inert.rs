//! Keeping other people's text from passing for ours.

use std::borrow::Cow;

/// GitHub Actions obeys this anywhere in a line of a job's output.
const RUNNER_MARK: &str = "##[";

/// And these at the start of one, after `::`. Its other commands have a `-`, as no Rust path does.
const RUNNER_COMMANDS: [&str; 7] =
    ["error", "warning", "notice", "debug", "group", "endgroup", "echo"];

/// Whether the character could start a new line, drive a terminal or reorder the text around it.
fn is_active(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether a line that starts with `text` would pass for wyx's own, or for a command to CI.
fn starts_like_a_command(text: &str) -> bool {
    let text = text.trim_start();
    let name = text.strip_prefix("::").and_then(|rest| rest.split([' ', ':']).next());
    let is_command = |name: &str| {
        name.contains('-') || RUNNER_COMMANDS.iter().any(|known| name.eq_ignore_ascii_case(known))
    };
    text.starts_with("wyx:") && !text.starts_with("wyx::") || name.is_some_and(is_command)
}

/// Spells out active characters, and breaks up what would pass for a command.
pub fn inline(text: &str) -> Cow<'_, str> {
    let is_command = starts_like_a_command(text);
    if !is_command && !text.contains(is_active) && !text.contains(RUNNER_MARK) {
        return text.into();
    }
    let spell = |c: char| if is_active(c) { c.escape_default().to_string() } else { c.to_string() };
    let spelled: String = text.chars().map(spell).collect();
    [if is_command { "\\" } else { "" }, &spelled.replace(RUNNER_MARK, "##\\[")].concat().into()
}

/// The same JSON value, in a spelling that is safe to print.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    let is_raw = |c: char| c >= '\u{7f}' && is_active(c);
    if !json.contains(is_raw) && !json.contains(RUNNER_MARK) {
        return json.into();
    }
    let spell = |c: char| if is_raw(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    json.chars().map(spell).collect::<String>().replace(RUNNER_MARK, "##\\u005b").into()
}
