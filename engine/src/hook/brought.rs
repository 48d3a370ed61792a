//! What git brought during a tool call, by a checkout, a pull or a merge. Nobody wrote that now.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::reportable;
use crate::git::Git;
use crate::lang::MAX_SOURCE_BYTES;
use crate::project::Project;
use crate::rules::{self, Finding};
use crate::text::{self, MIB};

const REFLOG: &str = "logs/HEAD";
const STASH_LOG: &str = "logs/refs/stash";

/// What an operation that stopped on a conflict was bringing in.
const PENDING_HEADS: [&str; 3] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"];

/// Branches searched for a file that was checked out alone.
const MAX_TIPS: usize = 20;

/// Where the repository stood when a call began.
#[derive(PartialEq)]
pub struct GitMark {
    directory: PathBuf,
    reflog_length: u64,
    stash_length: u64,
    /// Git replaces the index whenever it changes files.
    index: Option<(u64, i64, i64)>,
}

impl GitMark {
    pub fn now(root: &Path) -> Option<GitMark> {
        let directory = Git::at(root).directory()?;
        let length = |log: PathBuf| fs::metadata(log).map_or(0, |log| log.len());
        let reflog_length = length(directory.join(REFLOG));
        let stash_length =
            length(Git::shared_directory(&directory).unwrap_or(&directory).join(STASH_LOG));
        let index = fs::metadata(directory.join("index"))
            .ok()
            .map(|index| (index.ino(), index.ctime(), index.ctime_nsec()));
        Some(GitMark { directory, reflog_length, stash_length, index })
    }

    pub fn has_stashed_since(&self, earlier: &GitMark) -> bool {
        self.stash_length > earlier.stash_length
    }

    /// The commits that were brought in since the mark, and whether one was made.
    fn moves(&self) -> (Vec<String>, bool) {
        let mut log = Vec::new();
        _ = File::open(self.directory.join(REFLOG)).and_then(|mut file| {
            file.seek(SeekFrom::Start(self.reflog_length))?;
            file.take(MIB).read_to_end(&mut log)
        });
        let log = text::decode(log);
        let entries = log
            .lines()
            .filter_map(|line| Some((line.split(' ').nth(1)?, line.split_once('\t')?.1)));
        let (made, mut moved): (Vec<_>, Vec<_>) =
            entries.partition(|(_, message)| message.starts_with("commit"));
        moved.retain(|(commit, _)| made.iter().all(|(own, _)| own != commit));
        let pending = PENDING_HEADS
            .iter()
            .filter_map(|name| text::read(&self.directory.join(name), MIB).ok());
        let pending = pending.filter_map(|heads| Some(heads.lines().next()?.to_string()));
        let latest = moved.last().map(|(commit, _)| commit.to_string());
        (latest.into_iter().chain(pending).collect(), !made.is_empty())
    }
}

#[derive(Default)]
pub struct Brought {
    /// Files that are exactly as a commit has them, or are missing from both.
    whole: HashSet<String>,
    /// For the others, their text in the commits that were brought in.
    versions: HashMap<String, Vec<String>>,
}

impl Brought {
    /// Starts git only if there are `paths` and git did something.
    pub fn since<'a>(
        mark: &GitMark,
        project: &Project,
        paths: impl Iterator<Item = &'a str>,
    ) -> Brought {
        let mut brought = Brought::default();
        let paths: BTreeSet<&str> = paths.collect();
        if paths.is_empty() || GitMark::now(project.root()).as_ref() == Some(mark) {
            return brought;
        }
        let git = Git::at(project.root()).offline();
        let (mut commits, has_committed) = mark.moves();
        let moved_to = commits.len();
        if commits.is_empty() && !has_committed {
            commits.push("HEAD".into());
            commits.extend(git.other_tips(MAX_TIPS).unwrap_or_default());
        }
        let wanted: Vec<(usize, &str)> = paths
            .iter()
            .flat_map(|path| (0..commits.len()).map(move |index| (index, *path)))
            .collect();
        let names: Vec<String> =
            wanted.iter().map(|(index, path)| format!("{}:./{path}", commits[*index])).collect();
        _ = git.each_blob(names.iter().map(String::as_str), |position, bytes| {
            let (index, path) = wanted[position];
            let unix = |text: String| text::unix(&text);
            let theirs = bytes.map(|bytes| unix(text::decode(bytes.to_vec())));
            let ours = text::read(&project.root().join(path), MAX_SOURCE_BYTES).ok().map(unix);
            if theirs == ours && (theirs.is_some() || index < moved_to) {
                brought.whole.insert(path.into());
            } else if let Some(theirs) = theirs.filter(|_| index < moved_to) {
                brought.versions.entry(path.into()).or_default().push(theirs);
            }
            Ok(())
        });
        brought
    }

    pub fn is_whole(&self, path: &str) -> bool {
        self.whole.contains(path)
    }

    pub fn left_out_of(&self, project: &Project, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.retain(|finding| !self.is_whole(&finding.file));
        let versions = self
            .versions
            .iter()
            .flat_map(|(path, texts)| texts.iter().map(move |text| (path, text)));
        let mut theirs = reportable(
            versions.flat_map(|(path, text)| rules::judge_text(project, path, text)).collect(),
        );
        rules::cancel(&mut findings, &mut theirs, |finding| {
            Some((finding.file.clone(), finding.key_text()))
        });
        findings
    }
}
