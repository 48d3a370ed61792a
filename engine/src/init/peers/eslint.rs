//! Which options ESLint gives one rule in each file. Nx and `no-restricted-paths` are both such rules.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde_json::Value;

use super::Carried;
use super::config::{self, ARGUMENTS, COMPUTED, Configs};
use super::paths::{self, Spared};
use crate::init::NewRule;
use crate::init::new_rule::{Silencer, below};
use crate::path;
use crate::policy::Severity;
use crate::tree::File;

/// In the order in which ESLint looks for them.
const FILES: [&str; 13] = [
    "eslint.config.js",
    "eslint.config.mjs",
    "eslint.config.cjs",
    "eslint.config.ts",
    "eslint.config.mts",
    "eslint.config.cts",
    ".eslintrc.js",
    ".eslintrc.cjs",
    ".eslintrc.yaml",
    ".eslintrc.yml",
    ".eslintrc.json",
    ".eslintrc",
    "package.json",
];

/// A chain of `extends` that is longer than this is a loop.
const MAX_EXTENDS: usize = 8;

/// One set of options of the rule, with where it holds.
pub struct Setting<'t> {
    pub file: &'t str,
    pub options: Value,
    severity: Severity,
    spared: Spared<'t>,
    /// The files that only a blanket `**/*` hides from ESLint.
    unlinted: Vec<&'t str>,
}

/// A part of a config that sets the rule for some files.
#[derive(Clone)]
struct Block<'t> {
    file: &'t str,
    /// A file must match one of each of these lists.
    files: Vec<Vec<String>>,
    ignores: Vec<String>,
    entry: Value,
}

/// All that bears on the files of one folder.
#[derive(Default, Clone)]
struct Cascade<'t> {
    blocks: Vec<Block<'t>>,
    ignores: Vec<String>,
}

/// Calls `translate` for each setting of the rule whose name ends in `/{rule}`.
pub fn carry<'t>(
    configs: &Configs<'t>,
    rule: &str,
    silencer: Silencer,
    translate: impl Fn(&Setting<'t>, &mut Carried) -> Result<(), String>,
) -> Result<Vec<Carried>, String> {
    let is_config =
        |it: &File| it.name() != "package.json" || configs.mentions(it, "\"eslintConfig\"");
    let (mut cascades, mut all) = (HashMap::<&str, Cascade<'t>>::new(), Vec::new());
    let mut unread = None;
    for file in configs.find_in(configs.tree.top().walk(|_| true), &FILES, is_config) {
        let (folder, is_flat) = (path::parent(file.path()), file.name().starts_with("eslint."));
        let above = path::upwards(folder).find_map(|it| cascades.get(it));
        // A config beside the product matters only where it changes what holds for the product.
        let is_aside = crate::init::is_side_folder(folder);
        if is_aside && above.is_none_or(|it| it.blocks.is_empty()) {
            continue;
        }
        let data = match configs.data(file) {
            Ok(data) => data.get("eslintConfig").cloned().unwrap_or(data),
            Err(_) if is_aside => continue,
            Err(error) if configs.mentions(file, rule) => return Err(error),
            Err(error) => {
                unread.get_or_insert(error);
                continue;
            }
        };
        let mut cascade =
            above.filter(|_| !is_flat && data["root"] != true).cloned().unwrap_or_default();
        let known = cascade.blocks.len();
        let mut reader = Reader { configs, rule, folder, is_flat, cascade: &mut cascade };
        reader.read_ignore_file();
        reader.read(
            &data,
            Block { file: file.path(), files: Vec::new(), ignores: Vec::new(), entry: Value::Null },
            0,
        );
        if cascade.blocks.len() == known && !is_commented_out(configs, file, rule) {
            let mut carried = Carried::new(file.path());
            carried
                .skip(format!("`{rule}`"), "a program builds the part of the config that sets it");
            all.push(carried);
        }
        cascades.insert(folder, cascade);
    }
    if cascades.values().all(|it| it.blocks.is_empty()) {
        return Ok(all);
    }
    // It may turn the rule off for its folder.
    unread.map_or(Ok(()), Err)?;
    for setting in settings(configs, &cascades) {
        let mut carried = Carried::new(setting.file);
        translate(&setting, &mut carried)?;
        for rule in &mut carried.rules {
            setting.complete(rule, silencer);
        }
        all.push(carried);
    }
    Ok(all)
}

fn is_commented_out(configs: &Configs<'_>, file: &File, rule: &str) -> bool {
    let text = configs.text(file).unwrap_or_default();
    let mut mentions = text.lines().filter(|line| line.contains(rule));
    mentions.all(|line| line.trim_start().starts_with(['/', '*', '#']))
}

impl Setting<'_> {
    fn complete(&self, rule: &mut NewRule, silencer: Silencer) {
        if rule.constraint.has_from() {
            self.spared.take_from(&mut rule.lists[0]);
            let covers = paths::covering(&rule.lists[0]);
            if let Some(file) = self.unlinted.iter().find(|it| covers(it)) {
                rule.remarks
                    .push(format!("It also holds where ESLint is not set up, as in {file}."));
            }
        }
        (rule.severity, rule.covers_tests, rule.silencer) = (self.severity, true, Some(silencer));
    }
}

struct Reader<'r, 't> {
    configs: &'r Configs<'t>,
    rule: &'r str,
    /// Globs start here, even in a config that this one extends.
    folder: &'r str,
    is_flat: bool,
    cascade: &'r mut Cascade<'t>,
}

impl<'t> Reader<'_, 't> {
    fn read_ignore_file(&mut self) {
        let file = self.configs.tree.file(&path::join(self.folder, ".eslintignore"));
        let text = file.filter(|_| !self.is_flat).and_then(|it| self.configs.text(it).ok());
        let lines = text.iter().flat_map(|it| it.lines()).map(str::trim);
        let globs =
            lines.filter(|it| !it.is_empty() && !it.starts_with('#')).map(|it| self.glob(it));
        self.cascade.ignores.extend(Vec::from_iter(globs));
    }

    /// From the project's root. In the older format, a name without a slash matches at any depth.
    fn glob(&self, written: &str) -> String {
        let (mark, glob) = written.split_at(usize::from(written.starts_with('!')));
        let glob = braced(glob.trim_end_matches('/'));
        let anywhere = if self.is_flat || glob.contains('/') { "" } else { "**/" };
        [mark, &below(self.folder, &path::join("", &[anywhere, &glob].concat()))].concat()
    }

    fn globs(&self, list: &Value) -> Vec<String> {
        config::strings(list).map(|it| self.glob(it)).collect()
    }

    fn read(&mut self, part: &Value, mut block: Block<'t>, depth: usize) {
        // `defineConfig(a, b)` and its like give their arguments as one list.
        if let Some(parts) = part.as_array().or(part[ARGUMENTS].as_array()) {
            parts.iter().for_each(|part| self.read(part, block.clone(), depth));
            if part["rules"].is_null() {
                return;
            }
        }
        let is_only_ignores = part
            .as_object()
            .is_some_and(|it| it.keys().all(|key| key == "ignores" || key == "name"));
        let ignored = &part[if is_only_ignores { "ignores" } else { "ignorePatterns" }];
        block.files.extend(Some(self.globs(&part["files"])).filter(|it| !it.is_empty()));
        block.ignores.extend(
            self.globs(&part["ignores"]).into_iter().chain(self.globs(&part["excludedFiles"])),
        );
        for base in config::items(&part["extends"]).iter().filter(|_| depth < MAX_EXTENDS) {
            let file = base.as_str().and_then(|it| self.configs.relative(block.file, it));
            match file.and_then(|file| Some((file.path(), self.configs.data(file).ok()?))) {
                Some((file, data)) => self.read(&data, Block { file, ..block.clone() }, depth + 1),
                None => self.read(base, block.clone(), depth + 1),
            }
        }
        self.cascade.ignores.extend(self.globs(ignored));
        let mut rules = part["rules"].as_object().into_iter().flatten();
        if let Some((_, entry)) = rules.find(|(name, _)| name.rsplit('/').next() == Some(self.rule))
        {
            self.cascade.blocks.push(Block { entry: entry.clone(), ..block.clone() });
        }
        config::items(&part["overrides"]).iter().for_each(|it| self.read(it, block.clone(), depth));
    }
}

/// `@(a|b)` as `{a,b}`, and `?(x)` as `{,x}`.
pub fn braced(glob: &str) -> String {
    let group = ["@(", "+(", "?("].iter().find_map(|start| {
        let (before, rest) = glob.split_once(start)?;
        let (choices, after) = rest.split_once(')')?;
        let optional = if *start == "?(" { "," } else { "" };
        let choices = [optional, &choices.replace('|', ",")].concat();
        let choices = if choices.contains(',') { format!("{{{choices}}}") } else { choices };
        Some([before, &choices, &braced(after)].concat())
    });
    group.unwrap_or(glob.into())
}

/// The glob that lists the file. The last that matches it, or a folder above it, decides.
fn listing<'g>(globs: &'g [String], file: &str) -> Option<&'g String> {
    let matches = |glob: &&String| {
        path::upwards(file).any(|place| {
            !place.is_empty() && fast_glob::glob_match(glob.trim_start_matches('!'), place)
        })
    };
    globs.iter().rfind(matches).filter(|glob| !glob.starts_with('!'))
}

impl<'t> Cascade<'t> {
    /// The rule's severity in `file`, and the block with its options. A severity alone keeps those.
    fn at(&self, file: &str) -> Option<(Severity, &Block<'t>)> {
        let holds = |block: &&Block<'t>| {
            block.files.iter().all(|globs| globs.iter().any(|it| fast_glob::glob_match(it, file)))
                && listing(&block.ignores, file).is_none()
        };
        let mut blocks = self.blocks.iter().rev().filter(holds).peekable();
        let severity = match config::items(&blocks.peek()?.entry).first()? {
            level if *level == "off" || *level == 0 => return None,
            level if *level == "warn" || *level == 1 => Severity::Medium,
            _ => Severity::High,
        };
        let has_options =
            |it: &&Block<'t>| it.entry.get(1).is_some() || it.entry.get(COMPUTED).is_some();
        // Nx ignores all at the root so that each project opts in, and its constraints name them all.
        let is_ignored = listing(&self.ignores, file).is_some_and(|glob| glob != "**/*");
        Some((severity, blocks.find(has_options).filter(|_| !is_ignored)?))
    }
}

fn settings<'t>(configs: &Configs<'t>, cascades: &HashMap<&str, Cascade<'t>>) -> Vec<Setting<'t>> {
    let files = paths::files_like(configs.tree, "", "a.js");
    let mut settings: Vec<Setting<'t>> = Vec::new();
    // Many configs extend one, and each has a copy of its blocks.
    let mut by_block: HashMap<(*const Block<'t>, Severity), usize> = HashMap::new();
    let mut chosen = HashMap::new();
    for file in &files {
        let cascade = path::upwards(path::parent(file)).find_map(|it| cascades.get(it));
        let Some((severity, block)) = cascade.and_then(|it| it.at(file)) else { continue };
        let number = by_block.entry((block, severity)).or_insert_with(|| {
            let options = block.entry.get(1).unwrap_or(&block.entry);
            let is_same = |it: &Setting<'t>| {
                let is_related = path::is_inside(block.file, path::parent(it.file))
                    || path::is_inside(it.file, path::parent(block.file));
                it.severity == severity && it.options == *options && is_related
            };
            let known = settings.iter().position(is_same);
            let number = known.unwrap_or(settings.len());
            match settings.get_mut(number) {
                Some(it) if path::parts(block.file).count() < path::parts(it.file).count() => {
                    it.file = block.file
                }
                Some(_) => {}
                None => settings.push(Setting {
                    file: block.file,
                    options: options.clone(),
                    severity,
                    spared: Spared::default(),
                    unlinted: Vec::new(),
                }),
            }
            number
        });
        chosen.insert(*file, *number);
        settings[*number]
            .unlinted
            .extend(cascade.and_then(|it| listing(&it.ignores, file)).map(|_| file));
    }
    let blocks = cascades.values().flat_map(|it| &it.blocks);
    let globs = blocks.flat_map(|it| it.files.iter().flatten().chain(&it.ignores));
    let globs = globs.chain(cascades.values().flat_map(|it| &it.ignores));
    let mut hints =
        Vec::from_iter(globs.filter(|it| !it.starts_with('!')).map(|it| paths::of_glob("", it)));
    hints.sort();
    hints.dedup();
    for (number, setting) in settings.iter_mut().enumerate() {
        setting.spared = Spared::of(&files, |file| chosen.get(file) == Some(&number), &hints);
    }
    settings
}

/// Whether an `eslint-disable` comment turns off the rule whose name ends in `rule` for the import.
pub fn is_disabled(rule: &str, lines: &[&str], import: RangeInclusive<usize>) -> bool {
    let has = |line: &str, directive: &str| {
        let rest = line.split_once(directive).map(|it| it.1).filter(|it| !it.starts_with('-'));
        let rules = rest.and_then(|it| it.split("*/").next()?.split(" --").next());
        rules.is_some_and(|rules| rules.trim().is_empty() || rules.contains(rule))
    };
    let (first, last) = (*import.start(), *import.end());
    let switch =
        lines[..first].iter().rfind(|it| has(it, "eslint-disable") || has(it, "eslint-enable"));
    switch.is_some_and(|it| has(it, "eslint-disable"))
        || lines[first.saturating_sub(1)..last].iter().any(|it| has(it, "eslint-disable-next-line"))
        || lines[import].iter().any(|it| has(it, "eslint-disable-line"))
}
