//! The include paths in `compile_commands.json`.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::lang::Problem;
use crate::path;
use crate::text::Unreadable;
use crate::tree::{Tree, TreeSlot};

pub const FILE_NAME: &str = "compile_commands.json";

const FLAGS: [&str; 5] = ["-I", "/I", "-iquote", "-isystem", "-idirafter"];

#[derive(Deserialize)]
struct Entry {
    directory: String,
    file: String,
    #[serde(default)]
    command: String,
    #[serde(default)]
    arguments: Vec<String>,
}

/// All paths are the project's.
#[derive(Default)]
pub struct Commands {
    /// The folders that are searched for each source file, in order.
    pub by_file: FxHashMap<String, Vec<String>>,
    /// Those that are searched for any.
    pub all: Vec<String>,
    pub problem: Option<(String, Problem)>,
}

impl Commands {
    pub fn of(tree: &Tree) -> Arc<Commands> {
        static COMMANDS: TreeSlot<(), Arc<Commands>> = TreeSlot::new();
        let read =
            || ["", "build"].iter().find_map(|it| Commands::read(tree, &path::join(it, FILE_NAME)));
        COMMANDS.get(tree, &(), || read().unwrap_or_default().into())
    }

    fn read(tree: &Tree, file: &str) -> Option<Commands> {
        let entries = match tree.manifest(file) {
            // Headers are then found by their paths' ends, as in a fresh clone.
            Err(Unreadable::Io(ErrorKind::NotFound) | Unreadable::TooLarge(_)) => return None,
            Err(cause) => Err(Problem::new(1, cause)),
            Ok(text) => serde_json::from_str::<Vec<Entry>>(&text)
                .map_err(|error| Problem::syntax(error.line() as u32, error)),
        };
        let mut commands = Commands::default();
        let entries = entries.map_err(|problem| commands.problem = Some((file.into(), problem)));
        for Entry { directory, file: source, command, arguments } in entries.unwrap_or_default() {
            let base = tree.root().join(path::parent(file)).join(directory);
            let locate = |written: &str| in_project(tree, &base.join(written));
            let words = if arguments.is_empty() { shlex::split(&command) } else { Some(arguments) };
            let words = words.unwrap_or_default();
            let folders = words.iter().zip(words.iter().skip(1).chain(words.first()));
            let folders = folders.filter_map(|(word, next)| {
                let attached = FLAGS.iter().find_map(|flag| word.strip_prefix(flag))?;
                locate(if attached.is_empty() { next } else { attached })
            });
            let folders = folders.collect();
            commands.by_file.extend(locate(&source).map(|source| (source, folders)));
        }
        commands.all = commands.by_file.values().flatten().unique().sorted().cloned().collect();
        Some(commands)
    }
}

fn in_project(tree: &Tree, absolute: &Path) -> Option<String> {
    let inside = String::from(path::ProjectPath::towards(tree.root(), absolute));
    Some(path::join("", &inside)).filter(|place| !path::is_inside(place, ".."))
}
