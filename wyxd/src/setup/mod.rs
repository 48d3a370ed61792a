//! Setting a host up in a project, and taking that back. Nothing is written until all is planned.

mod document;
mod files;
mod ledger;
mod settings;
mod skills;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::hosts::{self, Hooks, SKILL_PREFIX, Setup};
use crate::interrupts;
pub use ledger::FILE as LEDGER;
use ledger::{Ledger, digest};

pub struct Plan {
    root: PathBuf,
    ledger: Ledger,
    /// Folders that were there before `install`, with nothing in them.
    kept_folders: BTreeSet<String>,
    pub changes: Vec<FileChange>,
    /// What is left alone, and why.
    pub notes: Vec<String>,
    /// What keeps the hooks from working as they should, each with its fix.
    pub warnings: Vec<(String, String)>,
}

pub struct FileChange {
    pub path: String,
    /// What people know it by: a skill's folder, or else the path.
    pub unit: String,
    pub is_new: bool,
    /// `None` removes the file.
    pub text: Option<String>,
}

impl Plan {
    pub fn new(root: &Path, hosts: &[&Setup], is_install: bool) -> Result<Plan> {
        let path = files::locate(root, LEDGER)?;
        let old = files::read(root, &path)?;
        let ledger = Ledger::parse(old.as_deref())?;
        let (kept_folders, changes, notes, warnings) = Default::default();
        let mut plan = Plan { root: root.into(), ledger, kept_folders, changes, notes, warnings };
        for host in hosts {
            plan.hooks(host, is_install)?;
        }

        let mut staying = hosts::setups();
        staying.retain(|it| hosts.iter().all(|host| host.name != it.name) && it.is_installed(root));
        let folders: BTreeSet<_> = hosts.iter().map(|host| plan.skills_folder(host)).collect();
        for folder in folders.into_iter().flatten() {
            let shares =
                |host: &&&Setup| files::locate(root, host.skills).is_ok_and(|it| it == folder);
            match staying.iter().find(shares).filter(|_| !is_install) {
                Some(host) => {
                    plan.notes.push(format!("The skills in {folder} stay, for {}.", host.title))
                }
                None => plan.skills(&folder, is_install)?,
            }
        }

        if !is_install {
            let Ledger { files, empty_folders, .. } = &mut plan.ledger;
            plan.kept_folders = empty_folders.clone();
            let left = || files.keys().map(String::as_str).chain(staying.iter().map(|it| it.file));
            empty_folders.retain(|folder| left().any(|file| Path::new(file).starts_with(folder)));
        }
        if plan.ledger != Ledger::parse(old.as_deref())? {
            plan.change(&path, &path, old.as_deref(), plan.ledger.text()?);
        }
        Ok(plan)
    }

    pub fn carry_out(&self) -> Result<()> {
        let _deferred = interrupts::defer().context("cannot handle Ctrl-C")?;
        // The ledger is written first and removed last, so that a run that fails can be repeated.
        let (written, removed): (Vec<_>, Vec<_>) =
            self.changes.iter().partition(|it| it.text.is_some());
        for FileChange { path, text, .. } in written.into_iter().rev().chain(removed) {
            match text {
                Some(text) => files::write(&self.root, path, text)?,
                None => files::remove(&self.root, path, &self.kept_folders)?,
            }
        }
        Ok(())
    }

    fn hooks(&mut self, host: &Setup, is_install: bool) -> Result<()> {
        let path = files::locate(&self.root, host.file)?;
        let wanted = match host.hooks {
            Hooks::Settings(wanted) => wanted(),
            Hooks::Program(text) => {
                return self.whole_files(
                    &path,
                    BTreeMap::from([(path.clone(), text.into())]),
                    is_install,
                );
            }
        };
        let old = files::read(&self.root, &path)?;
        let mut blanks = self.ledger.empty_settings.remove(&path).unwrap_or_default();
        let new = match (&old, is_install) {
            (_, true) => settings::add(old.as_deref(), &wanted, &mut blanks).map(Some),
            (Some(old), false) => settings::remove(old, &blanks),
            (None, false) => Ok(None),
        };
        let new = new.with_context(|| {
            format!("{} does not parse as {}'s settings", host.file, host.title)
        })?;
        if let Some(new) = new.as_deref().filter(|_| is_install) {
            self.warn_of(host, new)?;
            self.ledger.empty_settings.extend((!blanks.is_empty()).then(|| (path.clone(), blanks)));
        }
        self.change(&path, &path, old.as_deref(), new);
        Ok(())
    }

    fn warn_of(&mut self, host: &Setup, text: &str) -> Result<()> {
        let (file, events) = (host.file, settings::added_by_hand(text)?);
        if !events.is_empty() {
            self.warnings.push((
                format!("{file} has other hooks that run wyx, on {}", events.join(", ")),
                "Remove those, or the agent is told things twice.".into(),
            ));
        }
        if !host.can_read(text) {
            let warning = format!("{} ignores {file}, because it is not plain JSON", host.title);
            self.warnings.push((warning, "Take out its comments and trailing commas.".into()));
        }
        if settings::disables_hooks(text)? {
            let fix = "Take out `disableAllHooks` or `hooksConfig.enabled`.".into();
            self.warnings.push((format!("{file} switches all hooks off"), fix));
        }
        Ok(())
    }

    /// A skills folder that is shared between projects is no reason to go without hooks.
    fn skills_folder(&mut self, host: &Setup) -> Option<String> {
        let note = |cause| self.notes.push(format!("The skills are left out: {cause}."));
        files::locate(&self.root, host.skills).map_err(note).ok()
    }

    fn skills(&mut self, folder: &str, is_install: bool) -> Result<()> {
        let skill_of = |path: &str| {
            let (name, _) = path.strip_prefix(folder)?.strip_prefix('/')?.split_once('/')?;
            name.starts_with(SKILL_PREFIX).then(|| format!("{folder}/{name}"))
        };
        // The ledger may name skills that this version no longer has.
        let known = self.ledger.files.keys().filter_map(|path| skill_of(path));
        let mut skills: BTreeMap<_, _> = known.map(|skill| (skill, BTreeMap::new())).collect();
        for (path, text) in skills::files() {
            let path = format!("{folder}/{path}");
            skills.entry(skill_of(&path).unwrap_or_default()).or_default().insert(path, text);
        }
        skills
            .into_iter()
            .try_for_each(|(skill, files)| self.whole_files(&skill, files, is_install))
    }

    /// Writes or removes the files of `unit`, unless one of them is not as wyx wrote it.
    fn whole_files(
        &mut self,
        unit: &str,
        wanted: BTreeMap<String, String>,
        is_install: bool,
    ) -> Result<()> {
        let known = self.ledger.files.keys().filter(|path| Path::new(path).starts_with(unit));
        let paths: BTreeSet<String> = known.chain(wanted.keys()).cloned().collect();
        let mut found = Vec::new();
        for path in &paths {
            let is_plain = files::locate(&self.root, path).is_ok_and(|target| target == *path);
            let digests =
                [self.ledger.files.get(path).cloned(), wanted.get(path).map(|it| digest(it))];
            let is_ours = |old: &Option<String>| {
                old.as_ref().is_none_or(|it| digests.contains(&Some(digest(it))))
            };
            let Some(old) = files::read(&self.root, path).ok().filter(|it| is_plain && is_ours(it))
            else {
                self.notes.push(format!("{unit} is left alone: {path} is not as wyx writes it."));
                self.ledger.files.retain(|path, _| is_install || !paths.contains(path));
                return Ok(());
            };
            found.push((path, old));
        }
        for (path, old) in found {
            let new = wanted.get(path).filter(|_| is_install);
            match new {
                Some(new) => self.ledger.files.insert(path.clone(), digest(new)),
                None => self.ledger.files.remove(path),
            };
            if old.as_deref().map(digest) != new.map(|new| digest(new)) {
                self.change(path, unit, old.as_deref(), new.cloned());
            }
        }
        Ok(())
    }

    fn change(&mut self, path: &str, unit: &str, old: Option<&str>, text: Option<String>) {
        if old == text.as_deref() {
            return;
        }
        self.ledger
            .empty_folders
            .extend(files::empty_folder_above(&self.root, path).map(Into::into));
        self.changes.push(FileChange {
            path: path.into(),
            unit: unit.into(),
            is_new: old.is_none(),
            text,
        });
    }
}

/// Whether the host has hooks in a form that never gets the payload from it.
pub fn loses_payloads(host: &Setup, root: &Path) -> bool {
    let text = || files::read(root, host.file).ok().flatten();
    host.appends_payload()
        && text().is_some_and(|text| settings::has_bare_commands(&text).unwrap_or(false))
}

/// Why the host seems to be in use here, if it does.
pub fn sign_of(host: &Setup, root: &Path, home: &Path) -> Option<String> {
    let sign_in = |folder: &Path| host.signs.iter().find(|sign| folder.join(sign).exists());
    let in_project = sign_in(root).map(|sign| format!("the project has {sign}"));
    in_project
        .or_else(|| which::which(host.name).ok().map(|_| format!("`{}` is on PATH", host.name)))
        .or_else(|| {
            sign_in(home).filter(|_| home.is_absolute()).map(|sign| format!("you have ~/{sign}"))
        })
}
