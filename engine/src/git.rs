//! Reading a repository's history, through git's plumbing, which runs none of the user's hooks.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::path;
use crate::text::{self, inline};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("git could not be run: {0}")]
    Missing(io::Error),
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub struct Git<'a> {
    folder: &'a Path,
    is_offline: bool,
}

#[derive(Clone)]
pub struct Entry {
    /// Relative to the folder that git was asked in.
    pub path: String,
    pub id: String,
    pub is_link: bool,
}

impl<'a> Git<'a> {
    pub fn at(folder: &'a Path) -> Self {
        Git { folder, is_offline: false }
    }

    /// Keeps a partial clone from fetching what it lacks.
    pub fn offline(self) -> Self {
        Git { is_offline: true, ..self }
    }

    /// The folder that holds this work tree's `HEAD`, found without starting git.
    pub fn directory(&self) -> Option<PathBuf> {
        let mut entries = self.folder.ancestors().map(|folder| (folder, folder.join(".git")));
        let (folder, entry) = entries.find(|(_, entry)| entry.exists())?;
        match text::read(&entry, 4096) {
            Ok(pointer) => Some(folder.join(pointer.strip_prefix("gitdir:")?.trim())),
            Err(_) => Some(entry),
        }
    }

    /// The directory of the repository that this one is a linked worktree of.
    pub fn shared_directory(own: &Path) -> Option<&Path> {
        own.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()
    }

    pub fn merge_base(&self, reference: &str) -> Result<String, Error> {
        self.output(&["rev-parse", "--git-dir"])?;
        let explain = |cause: &str| Error::Refused(format!("`{}` {cause}", inline(reference)));
        let commit = self.commit_named(reference).map_err(|_| {
            explain("is not a branch, tag or commit of this repository; in CI, fetch it first")
        })?;
        let base = self.output(&["merge-base", "HEAD", &commit]);
        let base = base.map_err(|_| {
            explain("has no commit in common with HEAD; a shallow clone needs more history")
        })?;
        Ok(base.trim().into())
    }

    pub fn commit_named(&self, name: &str) -> Result<String, Error> {
        let name = format!("{name}^{{commit}}");
        Ok(self
            .output(&["rev-parse", "--verify", "--quiet", "--end-of-options", &name])?
            .trim()
            .into())
    }

    /// The number of entries in the reflog of `name`.
    pub fn reflog_length(&self, name: &str) -> u64 {
        let count = self.output(&["rev-list", "--walk-reflogs", "--count", name, "--"]);
        count.ok().and_then(|count| count.trim().parse().ok()).unwrap_or_default()
    }

    /// The last entries in the reflog of `name`, in order: each a commit and git's message.
    pub fn reflog(&self, name: &str, count: u64) -> Vec<(String, String)> {
        let count = format!("--max-count={count}");
        let options =
            ["--walk-reflogs", "--no-show-signature", "--format=%H %gs", &count, name, "--"];
        let log = self.output(&[&["log"], &options[..]].concat()).unwrap_or_default();
        let entries = log.lines().rev().filter_map(|line| line.split_once(' '));
        entries.map(|(commit, message)| (commit.into(), message.into())).collect()
    }

    /// The commits at the tips of the other branches and of the stash, latest first.
    pub fn other_tips(&self, most: usize) -> Result<Vec<String>, Error> {
        let (count, format) = (format!("--count={most}"), "--format=%(HEAD)%(objectname)");
        let tips = self.output(&[
            "for-each-ref",
            "--sort=-committerdate",
            &count,
            format,
            "refs/heads",
            "refs/remotes",
            "refs/stash",
        ])?;
        Ok(tips.lines().filter_map(|line| line.strip_prefix(' ')).map(String::from).collect())
    }

    /// The commits up to `tip` that none of `known` has, and the known ones that they are built on.
    pub fn commits_beyond<'k>(
        &self,
        tip: &'k str,
        known: impl Iterator<Item = &'k str>,
    ) -> Result<(Vec<String>, Vec<String>), Error> {
        let options = ["rev-list", "--boundary", "--ignore-missing", tip, "--not"];
        let list = self.output(&Vec::from_iter(options.into_iter().chain(known).chain(["--"])))?;
        let (below, made): (Vec<_>, Vec<_>) = list.lines().partition(|it| it.starts_with('-'));
        let ids =
            |lines: Vec<&str>| lines.iter().map(|it| it.trim_start_matches('-').into()).collect();
        Ok((ids(made), ids(below)))
    }

    /// The tracked files of this name in the folders below this one.
    pub fn tracked_below(&self, name: &str) -> Result<Vec<String>, Error> {
        let list = self.output(&["ls-files", "-z", "--", &format!("*/{name}")])?;
        Ok(list.split_terminator('\0').map(String::from).collect())
    }

    pub fn files(&self, commit: &str) -> Result<Vec<Entry>, Error> {
        let entry = |line: &str| {
            let (head, path) = line.split_once('\t')?;
            let [mode, "blob", id] = head.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some(Entry { path: path.into(), id: id.into(), is_link: mode == "120000" })
        };
        Ok(self.output(&["ls-tree", "-r", "-z", commit])?.split('\0').filter_map(entry).collect())
    }

    /// The paths in the index, from this folder.
    pub fn tracked_files(&self) -> Result<BTreeSet<Box<str>>, Error> {
        Ok(self.output(&["ls-files", "-z"])?.split_terminator('\0').map(Box::from).collect())
    }

    /// The paths at which the work tree may differ from `commit`, untracked files aside.
    pub fn touched_since(&self, commit: &str) -> Result<HashSet<String>, Error> {
        let options = ["--name-only", "--relative", "--ignore-submodules", "-z", commit, "--"];
        let differing = self.output(&[&["diff-index"], &options[..]].concat())?;
        // Git does not look at a file that it was told to take as unchanged.
        let index = self.output(&["ls-files", "-v", "-z"])?;
        let unseen =
            index.split('\0').filter_map(|line| line.split_once(' ').filter(|it| it.0 != "H"));
        Ok(differing.split('\0').chain(unseen.map(|(_, path)| path)).map(String::from).collect())
    }

    /// The JSON files outside this folder that may differ from `commit`, as paths from it.
    pub fn json_touched_outside(&self, commit: &str) -> Result<Vec<String>, Error> {
        let here = self.output(&["rev-parse", "--show-prefix"])?;
        let here = here.trim_end_matches('\n');
        if here.is_empty() {
            return Ok(Vec::new());
        }
        let options = ["--name-only", "-z", commit, "--", ":/*.json", ":/*.jsonc", ":!."];
        let differing = self.output(&[&["diff-index"], &options[..]].concat())?;
        Ok(differing.split_terminator('\0').map(|path| path::relative(here, path)).collect())
    }

    /// Calls `take` with the index and bytes of each object: an id, or `commit:./path`, which may
    /// lead through links.
    pub fn each_blob<'n>(
        &self,
        names: impl Iterator<Item = &'n str>,
        mut take: impl FnMut(usize, Option<&[u8]>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let request: String = names.map(|name| name.replace('\n', "?") + "\n").collect();
        let mut command = self.command(&["cat-file", "--batch", "--follow-symlinks"]);
        let mut git = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(Error::Missing)?;
        let (input, output) = (git.stdin.take(), git.stdout.take());
        let read = std::thread::scope(|scope| {
            scope.spawn(|| input.map(|mut input| input.write_all(request.as_bytes())));
            let mut output = BufReader::new(output.ok_or(io::ErrorKind::BrokenPipe)?);
            (0..request.lines().count())
                .try_for_each(|index| take(index, next_blob(&mut output)?.as_deref()))
        });
        git.wait()?;
        Ok(read?)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command
            .args(["-c", "core.fsmonitor="])
            .args(arguments)
            .current_dir(self.folder)
            .stdin(Stdio::null());
        // Git sets these for its hooks. They would make it take this folder for the work tree's top.
        if self.directory().is_some() {
            for name in
                ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"]
            {
                command.env_remove(name);
            }
        }
        if self.is_offline {
            command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        }
        command
    }

    fn output(&self, arguments: &[&str]) -> Result<String, Error> {
        let output = self.command(arguments).output().map_err(Error::Missing)?;
        if !output.status.success() {
            return Err(Error::Refused(format!(
                "git: {}",
                inline(text::decode(output.stderr).trim())
            )));
        }
        Ok(text::decode(output.stdout))
    }
}

fn next_blob(output: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut header = String::new();
    if output.read_line(&mut header)? == 0 {
        return Err(io::Error::other("git stopped before it had given every file"));
    }
    let Some(size) = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok())
    else {
        return Ok(None);
    };
    let mut bytes = Vec::new();
    output.take(size + 1).read_to_end(&mut bytes)?;
    bytes.pop();
    // For a link that leads nowhere in the commit, the bytes only say why.
    Ok(header.contains(" blob ").then_some(bytes))
}
