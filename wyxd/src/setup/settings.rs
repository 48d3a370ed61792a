//! wyx's entries in a host's settings, among the user's.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::document::{Document, step};
use crate::hosts::{Settings, is_bare_command, is_wyx_command};

/// The text of what was there and empty, by JSON pointer or as [`WHOLE_FILE`]. Only this tells it
/// from what `install` made.
pub type Blanks = BTreeMap<String, String>;

const WHOLE_FILE: &str = "file";
const HOOKS: &str = "/hooks";

/// A hook that runs wyx.
struct Handler {
    event: String,
    /// Its entry in the event's list, with none of the user's hooks.
    entry: Value,
    /// What to remove to be rid of it.
    pointer: String,
}

/// Returns the file's new text. `old` is `None` if there is no file.
pub fn add(old: Option<&str>, settings: &Settings, blanks: &mut Blanks) -> Result<String> {
    let mut document = open(old.unwrap_or_default())?;
    let mut found = handlers(&document.value()?, is_wyx_command);
    let mut wanted: Vec<&(String, Value)> = settings.entries.iter().collect();
    found.sort_by(|a, b| a.event.cmp(&b.event));
    wanted.sort_by(|a, b| a.0.cmp(&b.0));
    if found.iter().map(|it| (&it.event, &it.entry)).eq(wanted.iter().map(|it| (&it.0, &it.1))) {
        return Ok(document.text);
    }
    let old = match old {
        Some(old) => remove(old, blanks)?,
        None => None,
    };
    blanks.clear();
    document = open(old.as_deref().unwrap_or_default())?;
    if is_bare(&document)? {
        blanks.extend(old.map(|old| (WHOLE_FILE.into(), old)));
        if settings.is_versioned && document.blank("").is_some() {
            document.append("", Some("version"), &json!(1))?;
        }
    } else {
        blanks.extend(document.blank("").map(|text| (String::new(), text.into())));
    }
    let events = settings.entries.iter().map(|(event, _)| format!("{HOOKS}/{event}"));
    for pointer in events.chain([HOOKS.into()]) {
        blanks.extend(document.blank(&pointer).map(|text| (pointer, text.into())));
    }

    if document.value()?.get("hooks").is_none() {
        document.append("", Some("hooks"), &json!({}))?;
    }
    for (event, entry) in &settings.entries {
        let list = format!("{HOOKS}/{event}");
        match document.value()?.pointer(&list) {
            Some(Value::Array(_)) => document.append(&list, None, entry)?,
            Some(_) => anyhow::bail!("`hooks.{event}` is not a list"),
            None => document.append(HOOKS, Some(event), &json!([entry]))?,
        }
    }
    Ok(document.text)
}

/// Returns the file's text without wyx's hooks, or `None` if `install` made all the rest too.
pub fn remove(old: &str, blanks: &Blanks) -> Result<Option<String>> {
    let mut document = open(old)?;
    let mut emptied = Vec::new();
    while let Some(handler) = handlers(&document.value()?, is_wyx_command).pop() {
        document.remove(&handler.pointer)?;
        emptied.push(format!("{HOOKS}/{}", step(&handler.event)));
    }
    if emptied.is_empty() {
        return Ok(Some(old.into()));
    }
    emptied.dedup();
    for pointer in emptied.iter().map(String::as_str).chain([HOOKS, ""]) {
        match (document.blank(pointer), blanks.get(pointer)) {
            (Some(_), Some(text)) => document.replace(pointer, text)?,
            (Some(_), None) if !pointer.is_empty() => document.remove(pointer)?,
            _ => {}
        }
    }
    Ok(if is_bare(&document)? { blanks.get(WHOLE_FILE).cloned() } else { Some(document.text) })
}

/// The events that have a hook for wyx which `install` did not write.
pub fn added_by_hand(text: &str) -> Result<Vec<String>> {
    let is_by_hand = |command: &str| {
        command.contains("wyx-client") && command.contains("hook") && !is_wyx_command(command)
    };
    let handlers = handlers(&open(text)?.value()?, is_by_hand);
    Ok(handlers.into_iter().map(|handler| handler.event).collect())
}

pub fn has_bare_commands(text: &str) -> Result<bool> {
    Ok(!handlers(&open(text)?.value()?, is_bare_command).is_empty())
}

pub fn disables_hooks(text: &str) -> Result<bool> {
    let value = open(text)?.value()?;
    Ok(value["disableAllHooks"] == true || value["hooksConfig"]["enabled"] == false)
}

fn open(text: &str) -> Result<Document> {
    let is_empty = wyx_engine::text::without_bom(text).trim().is_empty();
    let document = Document { text: if is_empty { "{}\n" } else { text }.into() };
    let value = document.value()?;
    ensure!(value.is_object(), "it is not a JSON object");
    ensure!(value.get("hooks").is_none_or(Value::is_object), "`hooks` is not an object");
    Ok(document)
}

/// Whether the file says nothing, not even in a comment, but perhaps its format's version.
fn is_bare(document: &Document) -> Result<bool> {
    let value = document.value()?;
    Ok((value == json!({}) || value == json!({"version": 1})) && !document.text.contains('/'))
}

fn handlers(settings: &Value, is_wanted: impl Fn(&str) -> bool) -> Vec<Handler> {
    let runs_wyx = |hook: &Value| {
        ["command", "bash"].iter().any(|key| hook[key].as_str().is_some_and(&is_wanted))
    };
    let mut found = Vec::new();
    for (event, list) in settings["hooks"].as_object().into_iter().flatten() {
        for (index, entry) in list.as_array().into_iter().flatten().enumerate() {
            let pointer = format!("{HOOKS}/{}/{index}", step(event));
            let mut note =
                |entry, pointer| found.push(Handler { event: event.clone(), entry, pointer });
            let group = entry["hooks"].as_array().map_or(&[][..], |group| group);
            if runs_wyx(entry) || matches!(group, [only] if runs_wyx(only)) {
                note(entry.clone(), pointer);
                continue;
            }
            for (index, hook) in group.iter().enumerate().filter(|(_, hook)| runs_wyx(hook)) {
                let mut entry = entry.clone();
                entry["hooks"] = json!([hook]);
                note(entry, format!("{pointer}/hooks/{index}"));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::hosts::{self, Hooks};

    fn gap(random: &mut Rng) -> &'static str {
        let gaps = ["", "", " ", "\n", "\n\n\t", "  \r\n    ", " /* a, } */ ", " // b, ] \n  "];
        gaps[random.usize(..gaps.len())]
    }

    fn container(random: &mut Rng, brackets: [&str; 2], mut members: Vec<String>) -> String {
        random.shuffle(&mut members);
        members.truncate(random.usize(..=members.len()));
        let members: Vec<_> =
            members.iter().map(|it| format!("{}{it}{}", gap(random), gap(random))).collect();
        let comma = if !members.is_empty() && random.u8(..4) == 0 { "," } else { "" };
        [brackets[0], &members.join(","), comma, gap(random), brackets[1]].concat()
    }

    fn users_file(random: &mut Rng) -> String {
        let hooks = [r#"{"command": "é, //"}"#, r#"{"hooks": [{"command": "lint"}]}"#];
        let events = ["SessionStart", "Stop", "preToolUse", "a/b"].map(|event| {
            format!("\"{event}\": {}", container(random, ["[", "]"], hooks.map(Into::into).into()))
        });
        let hooks = format!("\"hooks\":{}", container(random, ["{", "}"], events.into()));
        let root =
            container(random, ["{", "}"], vec![hooks, "\"version\": 1".into(), "\"z\": []".into()]);
        [if random.bool() { "\u{feff}" } else { "" }, gap(random), &root, gap(random)].concat()
    }

    #[test]
    fn removing_undoes_adding_byte_for_byte() {
        let mut random = Rng::with_seed(7);
        for setup in hosts::setups() {
            let Hooks::Settings(settings) = setup.hooks else { continue };
            let settings = settings();
            for _ in 0..200 {
                let (old, mut blanks) = (users_file(&mut random), Blanks::new());
                let new = add(Some(&old), &settings, &mut blanks).expect(&old);
                let found = handlers(&open(&new).unwrap().value().unwrap(), is_wyx_command);
                assert_eq!(found.len(), settings.entries.len(), "{new}");
                assert_eq!(add(Some(&new), &settings, &mut blanks).unwrap(), new);
                assert_eq!(remove(&new, &blanks).unwrap().as_ref(), Some(&old), "{new}");
            }
        }
    }
}
