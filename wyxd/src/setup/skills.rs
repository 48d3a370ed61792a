//! The skills, as they are written into a project.

use include_dir::{Dir, include_dir};

use crate::hosts::{PLUGIN_SKILL_PREFIX, SKILL_PREFIX};

static SKILLS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../skills");

/// Each file's path below the skills folder, and its text.
pub fn files() -> Vec<(String, String)> {
    let (mut files, mut folders) = (Vec::new(), Vec::from_iter(SKILLS.dirs()));
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        files.extend(folder.files().filter_map(|file| {
            let path = file.path().to_str().filter(|path| !path.contains("/."))?;
            Some((format!("{SKILL_PREFIX}{path}"), renamed(path, file.contents_utf8()?)))
        }));
    }
    files.sort();
    files
}

/// A plugin gives its skills a namespace. A project's need one in their names.
fn renamed(path: &str, text: &str) -> String {
    let text = text.replace(PLUGIN_SKILL_PREFIX, &format!("/{SKILL_PREFIX}"));
    if path.ends_with("/SKILL.md") {
        text.replacen("\nname: ", &format!("\nname: {SKILL_PREFIX}"), 1)
    } else {
        text
    }
}
