//! The files that a prompt, a read or a shell command points at.

use std::path::{Path, PathBuf};

use wyx_platform::{MAX_PATH_BYTES, canonical, path_from_word, respelt};

use super::Command;
use super::shell::{self, Token};
use crate::lang;
use crate::path::{self, ProjectPath};
use crate::project::Project;
use crate::spec::Kind;

/// Only this much of a prompt or a command is looked at.
const MAX_BYTES: usize = 32 << 10;

/// And this many words and operators, since each may cost a look at the disk.
const MAX_TOKENS: usize = 2_000;

pub fn beginning(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_BYTES)]
}

/// The project's path for an absolute one, unless that is a folder or no part of the project.
pub fn file_at(project: &Project, absolute: &Path) -> Option<String> {
    let (root, tree) = (project.root(), &project.tree);
    let listed = |path: &str| Some(tree.file(path)?.path().into());
    if let Some(file) = ProjectPath::below(root, absolute).as_deref().and_then(listed) {
        return Some(file);
    }
    let inside = |absolute: &Path| ProjectPath::below(root, &respelt(absolute, root));
    let path = inside(absolute).or_else(|| inside(&canonical(absolute).ok()?))?;
    if let Some(file) = listed(&path) {
        return Some(file);
    }
    // A file that is about to be written, or `orders/*.ts`. `src/*/x.ts` is a search.
    let dir = project.tree.dir(path::parent(&path))?;
    let is_file_like =
        lang::is_source(&path) || path::name(&path) == "*" && dir.dirs().next().is_none();
    (is_file_like && project.tree.admits(&path)).then(|| path::join(dir.path(), path::name(&path)))
}

/// `file` or, if it is a spec, a file of code beside it.
pub fn as_module_file(project: &Project, file: &str) -> String {
    match Kind::of(path::name(file)) {
        Some(_) => some_file_in(project, path::parent(file)),
        None => file.into(),
    }
}

/// A path that stands for the code in `folder`, in its language. The file need not exist.
pub fn some_file_in(project: &Project, folder: &str) -> String {
    let code = project.module_code(folder).next().map(|file| path::name(file.path()));
    path::join(folder, code.unwrap_or("file"))
}

/// Paths first, then the concepts that the text names.
pub fn files_in_prose(project: &Project, prose: &str) -> Vec<String> {
    let prose = beginning(prose);
    let words = prose.split(|c: char| c.is_whitespace() || "\"'`,;:<>#".contains(c));
    let paths = words
        .map(|word| word.trim_start_matches(['@', '(']).trim_end_matches(['.', '!', '?', ')']))
        .filter(|word| word.contains(std::path::is_separator));
    let files = paths.filter_map(|word| {
        let absolute = path_from_word(project.root(), word)?;
        let folder =
            ProjectPath::below(project.root(), &absolute).and_then(|it| project.tree.dir(&it));
        folder.map(|dir| some_file_in(project, dir.path())).or_else(|| file_at(project, &absolute))
    });
    let concepts = project.catalog().mentioned_in(prose, "");
    files.chain(concepts.into_iter().map(|concept| concept.path.clone())).collect()
}

pub fn files_of_command(project: &Project, command: &Command) -> Vec<String> {
    let named = files_in_script(&command.script, &command.folder);
    named.iter().filter_map(|absolute| file_at(project, absolute)).collect()
}

/// The files and folders that the command names, as project paths. They need not exist.
pub fn paths_of_command(project: &Project, command: &Command) -> Vec<String> {
    let named = files_in_script(&command.script, &command.folder);
    named.iter().filter_map(|it| ProjectPath::below(project.root(), it)).map(String::from).collect()
}

/// Each word of the script that could name a file, as an absolute path. Nothing is expanded or run.
pub fn files_in_script(script: &str, folder: &Path) -> Vec<PathBuf> {
    paths_in_script(script, folder).0
}

/// Those files, and the folders that the script enters.
pub fn paths_in_script(script: &str, folder: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let mut entered = Vec::new();
    let (mut folder, mut outer_folders, mut files) = (folder.to_path_buf(), Vec::new(), Vec::new());
    let mut tokens = shell::tokens(beginning(script)).into_iter().take(MAX_TOKENS).peekable();
    let mut starts_command = true;
    while let Some(token) = tokens.next() {
        let is_first_word =
            std::mem::replace(&mut starts_command, !matches!(token, Token::Word(_)));
        match token {
            Token::Separator => {}
            Token::Open => outer_folders.push(folder.clone()),
            Token::Close => folder = outer_folders.pop().unwrap_or(folder),
            Token::Word(word) if is_first_word && matches!(&*word, "cd" | "pushd") => {
                if let Some(Token::Word(target)) = tokens.next_if(|it| matches!(it, Token::Word(_)))
                    && folder.as_os_str().len() + target.len() < MAX_PATH_BYTES
                    && let Some(target) = path_from_word(&folder, &target)
                {
                    folder = target;
                    entered.push(folder.clone());
                }
            }
            Token::Word(word) => {
                let word = word
                    .split_once('=')
                    .filter(|_| word.starts_with('-'))
                    .map_or(&*word, |(_, value)| value);
                if word.contains(['/', '.'])
                    && !word.contains(['\n', '\0'])
                    && !word.starts_with("/dev/")
                {
                    files.extend(path_from_word(&folder, word));
                }
            }
        }
    }
    (files, entered)
}
