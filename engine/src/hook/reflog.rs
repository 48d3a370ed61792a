//! What git did during a tool call, as its reflogs tell.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use wyx_platform::{FileId, Stat};

use crate::git::Git;
use crate::lang::MAX_SOURCE_BYTES;
use crate::project::Project;
use crate::text::{self, MIB};

/// What an operation that stopped on a conflict was bringing in.
const PENDING_HEADS: [&str; 3] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"];
/// This many branches are searched for a file that was checked out alone.
const MAX_TIPS: usize = 20;
/// Without a reflog, a commit counts as old if one of this many branches had it.
const MAX_KNOWN_TIPS: usize = 200;
/// A worktree that one call made has no more entries in its reflog than this.
const MAX_FIRST_ENTRIES: u64 = 1000;

/// It differs once git has replaced the file.
type Stamp = Option<(FileId, Duration)>;

fn stamp(file: &Path) -> Stamp {
    Stat::of(file).ok().map(|it| (it.id, it.changed))
}

/// Where the repository stood at one moment.
#[derive(Clone, PartialEq)]
pub(super) struct GitMark {
    directory: PathBuf,
    /// Git replaces the index whenever it changes files.
    index: Stamp,
    /// The lists of this work tree's and the repository's reftables, if it keeps its refs in them.
    tables: [Stamp; 2],
    /// The lengths of the reflogs: in bytes, or in entries where they are no files.
    head_length: u64,
    stash_length: u64,
    /// Where `HEAD` has no reflog: its commit, and then those of the other branches.
    tips: Vec<String>,
}

/// Remembers the last mark, since it takes a run of git to measure a reflog in a reftable.
#[derive(Default)]
pub(super) struct Reflogs(Mutex<Option<GitMark>>);

impl Reflogs {
    pub fn mark(&self, root: &Path) -> Option<GitMark> {
        let git = Git::at(root).offline();
        let directory = git.directory()?;
        let shared = Git::shared_directory(&directory).unwrap_or(&directory);
        let tables =
            [&*directory, shared].map(|folder| stamp(&folder.join("reftable/tables.list")));
        let last = self.0.lock().clone().filter(|last| last.tables == tables);
        let [head_length, stash_length] = match (tables, last) {
            ([None, None], _) => [directory.join("logs/HEAD"), shared.join("logs/refs/stash")]
                .map(|log| fs::metadata(log).map_or(0, |log| log.len())),
            (_, Some(last)) => [last.head_length, last.stash_length],
            (_, None) => ["HEAD", "refs/stash"].map(|name| git.reflog_length(name)),
        };
        let index = stamp(&directory.join("index"));
        let head = (head_length == 0 && index.is_some()).then(|| git.commit_named("HEAD").ok());
        let mut tips = Vec::from_iter(head.flatten());
        if !tips.is_empty() {
            tips.extend(git.other_tips(MAX_KNOWN_TIPS).unwrap_or_default());
        }
        let mark = GitMark { directory, index, tables, head_length, stash_length, tips };
        Some(self.0.lock().insert(mark).clone())
    }

    /// If `root` lies in a linked worktree that is no older than `age`: the commit that it began
    /// with, and a mark of that moment.
    pub fn creation_of_worktree(&self, root: &Path, age: Duration) -> Option<(String, GitMark)> {
        let git = Git::at(root).offline();
        let directory = git.directory().filter(|it| Git::shared_directory(it).is_some())?;
        // Git writes this file once.
        let created = fs::metadata(directory.join("commondir")).ok()?.modified().ok()?;
        if created.elapsed().unwrap_or_default() > age {
            return None;
        }
        let first = git.reflog("HEAD", MAX_FIRST_ENTRIES).into_iter().next();
        let commit = first.map_or("HEAD".into(), |(commit, _)| commit);
        Some((commit, GitMark { index: None, head_length: 0, ..self.mark(root)? }))
    }
}

pub(super) struct GitMoves {
    /// Names the commit that the call began with, if `HEAD` may have left it.
    pub start: Option<String>,
    /// The commits whose content came into the work tree. None holds a commit of this call.
    pub commits: Vec<String>,
    /// The first and the last commit that this call made on each branch that it then left.
    pub left_behind: Vec<(String, String)>,
    pub has_stashed: bool,
    /// Git may have put single files back, as `restore` does.
    may_have_restored: bool,
    knows_head: bool,
}

impl GitMark {
    /// `None` if git did nothing.
    pub fn moves_since(&self, earlier: &GitMark, root: &Path) -> Option<GitMoves> {
        if self == earlier {
            return None;
        }
        let git = Git::at(root).offline();
        let (mut own, mut latest) = (HashSet::new(), None);
        let (mut on_branch, mut left_behind) = (None::<(String, String)>, Vec::new());
        let entries = self.entries_since(earlier, &git);
        let logged = (!entries.is_empty()).then(|| format!("HEAD@{{{}}}", entries.len()));
        for (commit, message) in entries {
            let action = message.split(':').next().unwrap_or_default();
            let is_switch = ["checkout", "reset"].contains(&action) || action.ends_with("(start)");
            if action == "checkout" {
                left_behind.extend(on_branch.take());
            } else if action == "commit" {
                on_branch.get_or_insert_with(|| (commit.clone(), String::new())).1 = commit.clone();
            }
            if action == "commit (merge)" || !own.is_empty() && message.contains("Merge made by") {
                latest = Some(format!("{commit}^2"));
                own.insert(commit);
            } else if action.starts_with("commit") && action != "commit (cherry-pick)"
                || !own.is_empty() && !is_switch
            {
                // What a rebase makes of this call's commit is this call's too.
                own.insert(commit);
            } else if !own.contains(&commit) {
                latest = Some(commit);
            }
        }
        if let Some((old, new)) =
            earlier.tips.first().zip(self.tips.first()).filter(|(old, new)| old != new)
        {
            // What no branch had and no fetch brought was committed in this call.
            let known = earlier.tips.iter().map(String::as_str).chain(["FETCH_HEAD"]);
            let (made, below) = git.commits_beyond(new, known).unwrap_or_default();
            latest = if made.is_empty() {
                Some(new.clone())
            } else {
                below.into_iter().find(|it| it != old)
            };
            own.extend(made);
        }
        let pending = PENDING_HEADS.iter().filter_map(|name| {
            if self.tables == [None, None] {
                Some(text::read(&self.directory.join(name), MIB).ok()?.lines().next()?.to_string())
            } else {
                git.commit_named(name).ok()
            }
        });
        let commits = Vec::from_iter(latest.into_iter().chain(pending));
        Some(GitMoves {
            start: earlier.tips.first().cloned().or(logged),
            may_have_restored: commits.is_empty() && own.is_empty(),
            commits,
            left_behind,
            has_stashed: self.stash_length > earlier.stash_length,
            knows_head: self.head_length > 0 || !earlier.tips.is_empty(),
        })
    }

    /// Each commit that `HEAD` moved to, with git's message, in order.
    fn entries_since(&self, earlier: &GitMark, git: &Git<'_>) -> Vec<(String, String)> {
        if self.tables != [None, None] {
            return git.reflog("HEAD", self.head_length.saturating_sub(earlier.head_length));
        }
        let mut log = Vec::new();
        _ = File::open(self.directory.join("logs/HEAD")).and_then(|mut file| {
            file.seek(SeekFrom::Start(earlier.head_length))?;
            file.take(MIB).read_to_end(&mut log)
        });
        let entry =
            |line: &str| Some((line.split(' ').nth(1)?.into(), line.split_once('\t')?.1.into()));
        text::decode(log).lines().filter_map(entry).collect()
    }
}

impl GitMoves {
    /// Those of `paths` that are now exactly as some branch has them.
    pub fn restored_among<'a>(
        &self,
        project: &Project,
        git: &Git<'_>,
        paths: impl Iterator<Item = &'a str>,
    ) -> HashSet<String> {
        let (paths, mut restored) = (BTreeSet::from_iter(paths), HashSet::new());
        if paths.is_empty() || !self.may_have_restored {
            return restored;
        }
        let mut tips = git.other_tips(MAX_TIPS).unwrap_or_default();
        // Where nothing says how `HEAD` moved, it may be a commit that this call made.
        tips.extend(self.knows_head.then(|| "HEAD".into()));
        let wanted =
            Vec::from_iter(paths.iter().flat_map(|path| tips.iter().map(move |tip| (tip, *path))));
        let names = Vec::from_iter(wanted.iter().map(|(tip, path)| format!("{tip}:./{path}")));
        _ = git.each_blob(names.iter().map(String::as_str), |index, bytes| {
            let (_, path) = wanted[index];
            let theirs = bytes.map(|bytes| text::unix(&text::decode(bytes.to_vec())));
            let ours =
                project.tree.read_path(path, MAX_SOURCE_BYTES).ok().map(|it| text::unix(&it));
            restored.extend((theirs.is_some() && theirs == ours).then(|| path.into()));
            Ok(())
        });
        restored
    }
}
