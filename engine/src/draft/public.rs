//! Which of the folder's files others may import: `public files`.
//!
//! Where the language says what is visible, a draft follows it. Elsewhere it goes by what others
//! import today, here and in the modules beside it.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::globs::{self, Access, Rule};
use super::markdown::{MAX_NAMED, comment, glob};
use super::survey::Subject;
use crate::graph::Target;
use crate::lang::{self, Place, Visibility};
use crate::modules::layout::Layout;
use crate::modules::uses::{self, Use};
use crate::spec::{EXPORTS_MANIFEST, Spec};
use crate::tree::File;
use crate::{graph, path, text};

/// Fewer modules make no convention.
const MIN_MODULES: usize = 3;

const MIN_COLLECTED_FILES: usize = 5;

/// Each file that is imported from outside, with those who do.
type Users<'a> = FxHashMap<&'a str, BTreeSet<&'a str>>;

pub fn entries(subject: &Subject<'_>) -> Vec<String> {
    if subject.is_opaque() {
        return vec![format!(
            "- `**` {}",
            comment("Narrow this to the files that others may use.")
        )];
    }
    let (users, entry_files) = (users(subject), entry_files(subject));
    let files = accesses(subject, &users, &entry_files);
    let relative = |file: &str| path::relative(subject.folder, file);
    let remark = |rule: &Rule| match rule {
        Rule::Open(folder) if folder.is_empty() => Some("A new file is public too.".into()),
        Rule::Public(file) => {
            Some(match (users.get(&*path::join(subject.folder, file)), files[file]) {
                (Some(users), _) => format!("used by {}", text::list(users, MAX_NAMED)),
                (None, Access::Usual) => "Others import files like it.".into(),
                (None, _) => "Nothing outside this folder imports it today.".into(),
            })
        }
        _ => None,
    };
    let line = |rule: &Rule| {
        let remark = remark(rule).map(|it| format!(" {}", comment(&it))).unwrap_or_default();
        format!("- `{}`{remark}", rule.glob())
    };
    let mut lines = Vec::from_iter(globs::rules(&files).iter().map(line));
    let manifest = path::join(subject.folder, EXPORTS_MANIFEST);
    if !entry_files.is_empty() && subject.survey.project.tree.file(&manifest).is_some() {
        let remark = comment("It stands for whatever the package exports.");
        lines.retain(|line| !line.starts_with(&format!("- `{EXPORTS_MANIFEST}`")));
        lines.push(format!("- `{EXPORTS_MANIFEST}` {remark}"));
    }
    // A name that had to be masked can take out more than its own file.
    if lines.iter().any(|line| line.starts_with("- `!")) {
        let spec =
            Spec::parse(&subject.spec.path, &format!("## public files\n{}", lines.join("\n")));
        let lost = users.keys().filter(|file| !spec.lists_as_public(file));
        lines.extend(lost.map(|file| format!("- `{}`", glob(&relative(file)))));
    }
    if lines.is_empty() {
        lines.push(format!("None {}", comment("Nothing outside this folder imports it today.")));
    }
    lines
}

/// Who may import each file, by its path from the folder.
fn accesses<'a>(
    subject: &Subject<'a>,
    users: &Users<'a>,
    entry_files: &FxHashSet<&'a str>,
) -> BTreeMap<String, Access> {
    let relative = |file: &str| path::relative(subject.folder, file);
    let mut files = BTreeMap::from_iter(users.keys().map(|file| (relative(file), Access::Used)));
    let packages = FxHashSet::from_iter(users.keys().map(|file| path::parent(file)));
    let in_packages =
        subject.files.iter().filter(|it| visibility(subject, it) == Visibility::Package);
    let top = in_packages.map(|file| path::parts(file.path()).count()).min();
    let is_offered_package =
        |path| packages.contains(path::parent(path)) || Some(path::parts(path).count()) == top;
    let passed_on = passed_on_and_bypassed(subject, entry_files, users);
    let collections = collections(subject, users);
    let is_usual = |path| {
        passed_on.contains(path)
            || collections.contains(path::parent(path))
            || subject.survey.conventions.make_public(path)
    };
    for file in &subject.files {
        let path = file.path();
        let access = match visibility(subject, file) {
            Visibility::Public => Access::Visible,
            Visibility::Package if is_offered_package(path) => Access::Visible,
            Visibility::PrivateTo(parent) if !is_own(subject, &parent) => Access::Visible,
            _ if entry_files.contains(path) => Access::Entry,
            _ if users.contains_key(path) => Access::Used,
            // No import of the first is read, and the second goes with its folder.
            Visibility::Unstated if lang::of(path).is_none() || lang::is_entry(path) => continue,
            Visibility::Unstated if is_usual(path) => Access::Usual,
            _ => Access::Internal,
        };
        files.insert(relative(path), access);
    }
    files
}

fn users<'a>(subject: &Subject<'a>) -> Users<'a> {
    let mut places: FxHashMap<&str, (Place<'a>, BTreeSet<&str>)> = FxHashMap::default();
    for (user, uses) in subject.importers() {
        for Use { place, .. } in uses {
            places.entry(place.path()).or_insert((*place, BTreeSet::new())).1.insert(user);
        }
    }
    let mut files = Users::default();
    for (place, users) in places.into_values() {
        for file in graph::files_of(place) {
            files.entry(file.path()).or_default().extend(&users);
        }
    }
    files
}

/// The files that the entry files pass on, if others go past those already.
fn passed_on_and_bypassed<'a>(
    subject: &Subject<'a>,
    entry_files: &FxHashSet<&'a str>,
    users: &Users<'a>,
) -> FxHashSet<&'a str> {
    let tree = &subject.survey.project.tree;
    if users.keys().all(|file| entry_files.contains(file)) {
        return FxHashSet::default();
    }
    let passed_on = |entry: &'a File| {
        let reexports = lang::outline(tree, entry).reexports.iter();
        let specifiers = FxHashSet::from_iter(reexports.map(|it| it.import.specifier()));
        graph::edges(tree, entry).into_iter().filter_map(move |edge| match edge.target {
            Target::Project { entered, .. } if specifiers.contains(edge.import.specifier()) => {
                Some(entered.path())
            }
            _ => None,
        })
    };
    entry_files.iter().filter_map(|it| tree.file(it)).flat_map(passed_on).collect()
}

/// The folders that are there to be taken from, as one of helpers or icons is.
fn collections<'a>(subject: &Subject<'a>, users: &Users<'a>) -> FxHashSet<&'a str> {
    let by_folder =
        subject.files.iter().map(|it| it.path()).into_group_map_by(|it| path::parent(it));
    let is_collection = |files: &[&str]| {
        let used = files.iter().filter(|file| users.contains_key(*file)).count();
        used >= MIN_COLLECTED_FILES && used * 3 >= files.len() * 2
    };
    by_folder.into_iter().filter(|(_, files)| is_collection(files)).map(|it| it.0).collect()
}

fn visibility(subject: &Subject<'_>, file: &File) -> Visibility {
    let language = lang::of(file.path());
    language.map_or(Visibility::Unstated, |it| it.visibility(&subject.survey.project.tree, file))
}

fn is_own(subject: &Subject<'_>, file: &str) -> bool {
    let project = subject.survey.project;
    project
        .tree
        .file(file)
        .is_some_and(|it| path::is_inside(uses::home(project, it), subject.folder))
}

fn entry_files<'a>(subject: &Subject<'a>) -> FxHashSet<&'a str> {
    let tree = &subject.survey.project.tree;
    let mut languages = Vec::from_iter(subject.files.iter().filter_map(|it| lang::of(it.path())));
    languages.sort_by_key(|language| language.extensions()[0]);
    languages.dedup_by_key(|language| language.extensions()[0]);
    let entries = languages.iter().filter_map(|it| it.entry_files(tree, tree.dir(subject.folder)?));
    entries.flatten().map(File::path).collect()
}

/// The kinds of file that modules mostly offer each other in this project, such as `service.py`,
/// `*.module.ts` or what is in `hooks/`.
pub struct Conventions<'a> {
    offered: FxHashSet<&'a str>,
    /// For each folder with code, the outermost module that holds it.
    modules: FxHashMap<&'a str, Option<&'a str>>,
}

impl<'a> Conventions<'a> {
    pub fn of(layout: &Layout<'a>, code: &[&'a File], uses: &[Use<'a>]) -> Conventions<'a> {
        let mut modules = FxHashMap::default();
        for folder in code.iter().map(|file| path::parent(file.path())) {
            modules.entry(folder).or_insert_with(|| layout.around(folder).last());
        }
        let crosses = |used: &&Use<'a>| {
            modules
                .get(used.to)
                .copied()
                .flatten()
                .is_some_and(|it| !path::is_inside(used.from, it))
        };
        let used = FxHashSet::from_iter(uses.iter().filter(crosses).map(|used| used.place.path()));
        let mut conventions = Conventions { offered: FxHashSet::default(), modules };
        // For each kind, the modules that have it and whether they offer it.
        let mut kinds: FxHashMap<&str, FxHashMap<&str, bool>> = FxHashMap::default();
        for file in code.iter().map(|file| file.path()) {
            for (module, kind) in conventions.kinds_of(file) {
                *kinds.entry(kind).or_default().entry(module).or_default() |= used.contains(file);
            }
        }
        kinds.retain(|_, modules| {
            let offering = modules.values().filter(|is_offered| **is_offered).count();
            offering >= MIN_MODULES && offering * 2 >= modules.len()
        });
        conventions.offered = kinds.into_keys().collect();
        conventions
    }

    /// The file's name from its last dot but one, and the subfolder of its module that holds it.
    fn kinds_of<'p>(
        &self,
        file: &'p str,
    ) -> impl Iterator<Item = (&'a str, &'p str)> + use<'a, 'p> {
        let module = self.modules.get(path::parent(file)).copied().flatten();
        module.into_iter().flat_map(move |module| {
            let (name, within) = (path::name(file), path::inside(file, module).unwrap_or(file));
            let ending = &name[path::stem(name).rfind('.').unwrap_or(0)..];
            let subfolder = within.split_inclusive('/').next().filter(|it| it.ends_with('/'));
            let ending = Some(ending).filter(|_| !lang::is_entry(file));
            ending
                .into_iter()
                .chain(subfolder.filter(|it| *it != "src/"))
                .map(move |kind| (module, kind))
        })
    }

    fn make_public(&self, file: &str) -> bool {
        self.kinds_of(file).any(|(_, kind)| self.offered.contains(kind))
    }
}
