//! All of a project's specs, and which concept a name means.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rayon::prelude::*;

use super::dependencies::Name;
use super::paths::{self, Aliases};
use super::{Dependency, Kind, Spec, Statement, linked_folder, module_as_path, unaliased};
use crate::text::{self, Unreadable};
use crate::tree::{SpecsAndLayoutSlot, SpecsSlot, Tree};
use crate::{lang, path};

/// A concept's name is looked for in prose up to this many words.
pub const MAX_NAME_WORDS: usize = 4;

/// What people call a concept, after its name.
const NOUNS: [&str; 8] =
    ["concept", "module", "service", "package", "crate", "app", "domain", "feature"];

/// To read fewer specs than this takes less time than to start a thread.
const PARALLEL_FROM: usize = 4;

pub struct Catalog {
    /// They are sorted by path.
    specs: Vec<Arc<Spec>>,
    /// For each spec, once it is asked for.
    declared: Vec<OnceLock<Declared>>,
    by_name: HashMap<String, Vec<usize>>,
    shared: Vec<Arc<Spec>>,
    /// For a spec's path and a path that it writes, the specs that the project's files show it to mean.
    located: HashMap<(String, String), Vec<String>>,
}

/// What one dependency entry names.
#[derive(Default)]
pub struct Named<'a> {
    pub concepts: Vec<&'a Arc<Spec>>,
    pub outside_systems: Vec<&'a str>,
}

/// What a spec says of a concept, with the concept that it names: that one, or one around it.
pub enum Ruling<'a> {
    Declared(&'a Spec),
    Banned(&'a Spec),
}

/// The concepts that one spec declares, and those that it forbids.
struct Declared {
    allowed: Vec<Arc<Spec>>,
    banned: Vec<Arc<Spec>>,
}

impl Catalog {
    /// Walks the whole tree, unless that has been done.
    pub fn of(tree: &Tree) -> &Catalog {
        static LASTING: SpecsSlot<Option<Arc<Catalog>>> = SpecsSlot::new();
        static FOR_LAYOUT: SpecsAndLayoutSlot<Arc<Catalog>> = SpecsAndLayoutSlot::new();
        let for_layout = || FOR_LAYOUT.get(tree, || Catalog::read(tree).into());
        // Most catalogs need no file but the specs, and then they outlast a new file.
        let lasting =
            LASTING.get(tree, || Some(for_layout().clone()).filter(|it| it.located.is_empty()));
        lasting.as_ref().unwrap_or_else(for_layout)
    }

    fn read(tree: &Tree) -> Catalog {
        let files = tree.top().specs_below();
        // A hook that waits for the pool waits for whatever others have put there.
        let specs = if files.iter().filter(|file| !Spec::is_read(file)).count() < PARALLEL_FROM {
            files.iter().map(|file| Spec::of(tree, file).clone()).collect()
        } else {
            files.par_iter().map(|file| Spec::of(tree, file).clone()).collect()
        };
        Catalog::new(specs).located_in(tree)
    }

    fn new(mut specs: Vec<Arc<Spec>>) -> Catalog {
        specs.sort_by(|a, b| a.path.cmp(&b.path));
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, spec) in specs.iter().enumerate().filter(|(_, spec)| spec.kind == Kind::Concept)
        {
            let mut keys = vec![key(&spec.name), key(path::name(spec.folder()))];
            keys.dedup();
            for key in keys.into_iter().filter(|key| !key.is_empty()) {
                by_name.entry(key).or_default().push(index);
            }
        }
        let is_shared = |spec: &&Arc<Spec>| spec.kind == Kind::Concept && spec.is_shared;
        Catalog {
            shared: specs.iter().filter(is_shared).cloned().collect(),
            declared: specs.iter().map(|_| OnceLock::new()).collect(),
            specs,
            by_name,
            located: HashMap::new(),
        }
    }

    /// Looks up the names that only the project's files can settle, such as `@shop/orders`.
    fn located_in(mut self, tree: &Tree) -> Catalog {
        let (mut located, aliases) =
            (HashMap::new(), LazyCell::new(|| Aliases::of(tree, &self.specs)));
        for spec in &self.specs {
            for name in paths::written_in(spec)
                .filter(|name| self.spelled_plainly(name, &spec.path).is_empty())
            {
                let found = self.on_import_path(name, &spec.path, Some((tree, &aliases)));
                let found = found.into_iter().map(|concept| concept.path.clone()).collect();
                located.insert((spec.path.clone(), name.into()), found);
            }
        }
        self.located = located;
        self
    }

    /// Whether the project's files settle the names in both catalogs alike.
    pub fn locates_as(&self, other: &Catalog) -> bool {
        self.located == other.located
    }

    /// The paths of the concepts that the spec's entries name, list by list. They can change when
    /// another spec does.
    pub fn meaning_of<'a>(&'a self, spec: &'a Spec) -> Vec<Vec<&'a str>> {
        let couplings =
            spec.couplings.iter().map(|entry| self.named_by(entry, &spec.path).concepts);
        let lists = [self.declared_by(spec), self.read_bans(spec)].into_iter().chain(couplings);
        lists.map(|list| list.into_iter().map(|concept| &*concept.path).collect()).collect()
    }

    /// The catalog as it would be with `spec` saved.
    pub fn with(&self, spec: Arc<Spec>) -> Catalog {
        let others = self.specs.iter().filter(|other| other.path != spec.path).cloned();
        Catalog {
            located: self.located.clone(),
            ..Catalog::new(others.chain([spec.clone()]).collect())
        }
    }

    pub fn specs(&self) -> &[Arc<Spec>] {
        &self.specs
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Arc<Spec>> + Clone {
        self.specs.iter().filter(move |spec| spec.kind == kind)
    }

    /// The concepts that are shared. Each briefing asks, and they are few.
    pub fn shared(&self) -> &[Arc<Spec>] {
        &self.shared
    }

    /// The specs that are not in force, each with the cause.
    pub fn unreadable(&self) -> impl Iterator<Item = (&str, &Unreadable)> {
        self.specs.iter().filter_map(|spec| Some((&*spec.path, spec.problem.as_ref()?)))
    }

    pub fn at(&self, path: &str) -> Option<&Arc<Spec>> {
        self.position(path).map(|index| &self.specs[index])
    }

    fn position(&self, path: &str) -> Option<usize> {
        self.specs.binary_search_by(|spec| spec.path.as_str().cmp(path)).ok()
    }

    /// The concept that `name` means in the spec at `from`: the nearest of that title or folder.
    pub fn concept(&self, name: &str, from: &str) -> Option<&Arc<Spec>> {
        self.nearest(name, from).first().copied()
    }

    /// The concepts that have `name` as their title or folder.
    pub fn namesakes(&self, name: &str) -> impl Iterator<Item = &Arc<Spec>> + Clone + use<'_> {
        let indexes = self.by_name.get(&key(name)).map_or(&[][..], Vec::as_slice);
        indexes.iter().map(|index| &self.specs[*index])
    }

    /// The concepts whose title or folder `name` is a slip of the fingers away from.
    pub fn nearly_named(&self, name: &str) -> impl Iterator<Item = &Arc<Spec>> {
        let name = text::fold(name);
        let near =
            self.by_name.iter().filter(move |(known, _)| text::is_near_miss_folded(&name, known));
        near.flat_map(|(_, indexes)| indexes).map(|index| &self.specs[*index])
    }

    /// The same, with all that are equally near.
    pub fn nearest(&self, name: &str, from: &str) -> Vec<&Arc<Spec>> {
        nearest_of(self.namesakes(name), from)
    }

    fn concept_in(&self, folder: &str) -> Option<&Arc<Spec>> {
        self.at(&path::join(folder, Kind::Concept.file_name()))
    }

    /// The concept that owns `folder`, unless it lies around the spec at `from`, which needs no declaration.
    fn owner_apart(&self, folder: &str, from: &str) -> Option<&Arc<Spec>> {
        let mut apart = path::upwards(folder).take_while(|above| !path::is_inside(from, above));
        apart.find_map(|above| self.concept_in(above))
    }

    /// The concept whose folder or spec `written` is the path of, from the spec at `from` or the root.
    fn at_path(&self, written: &str, from: &str) -> Option<&Arc<Spec>> {
        let file_name = Kind::Concept.file_name();
        let written = written.split('#').next().unwrap_or_default().trim_end_matches(file_name);
        let bases = [path::parent(from), "", path::parent(path::parent(from))];
        let mut found =
            bases.into_iter().filter_map(|base| self.concept_in(&path::join(base, written)));
        found.find(|spec| spec.path != from)
    }

    /// What a link names. It is `None` if the link leads to a document, so that its label decides.
    fn linked(&self, name: &Name, from: &str) -> Option<Vec<&Arc<Spec>>> {
        let link = name.link.as_deref()?;
        if link.contains("://") {
            // A web page is an outside system's, unless it shows the concept's folder in a repository.
            let is_in_repository = link.contains("/tree/") || link.contains("/blob/");
            let mut named = self.nearest(&name.text, from);
            named.retain(|concept| is_in_repository && link.contains(concept.folder()));
            return Some(named);
        }
        let folder = linked_folder(link, from)?;
        let from_root = || self.at_path(link, from).filter(|_| !link.starts_with('.'));
        Some(self.owner_apart(&folder, from).or_else(from_root).into_iter().collect())
    }

    /// The concepts and outside systems that an entry of the spec at `from` names.
    pub fn named_by<'a>(&'a self, entry: &'a Dependency, from: &str) -> Named<'a> {
        let mut named = Named::default();
        if self.is_remark(entry, from) {
            return named;
        }
        named.concepts = self.titled(entry, from);
        if !named.concepts.is_empty() {
            return named;
        }
        for name in &entry.names {
            let concepts = self.concepts_of(name, from);
            if concepts.is_empty() && !entry.is_prose {
                named.outside_systems.push(&name.text);
            }
            named.concepts.extend(concepts);
        }
        named
    }

    /// The concepts that a ban names as a whole. To ban `Orders/repository` is not to ban Orders.
    pub fn banned_by<'a>(&'a self, entry: &'a Dependency, from: &str) -> Vec<&'a Arc<Spec>> {
        if self.is_remark(entry, from) {
            return Vec::new();
        }
        let mut banned = self.titled(entry, from);
        if banned.is_empty() {
            for name in &entry.names {
                banned.extend(
                    self.concepts_of(name, from)
                        .into_iter()
                        .filter(|it| self.is_whole(it, name, from)),
                );
            }
        }
        banned
    }

    /// The other names of a ban, which may be paths or packages. A link gives its path.
    pub fn banned_besides_concepts(&self, entry: &Dependency, from: &str) -> Vec<String> {
        if self.is_remark(entry, from) || !self.titled(entry, from).is_empty() {
            return Vec::new();
        }
        let is_concept = |name: &Name| {
            self.concepts_of(name, from).iter().any(|it| self.is_whole(it, name, from))
        };
        let written = |name: &Name| match name.link.as_deref() {
            Some(link) if linked_folder(link, from).is_some() && !link.starts_with(['.', '/']) => {
                format!("./{link}")
            }
            Some(link) if linked_folder(link, from).is_some() => link.into(),
            _ => name.text.clone(),
        };
        entry.names.iter().filter(|name| !is_concept(name)).map(written).collect()
    }

    fn is_whole(&self, concept: &Spec, name: &Name, from: &str) -> bool {
        let link = name.link.as_deref();
        if let Some(folder) = link.and_then(|it| linked_folder(it, from)) {
            return folder == concept.folder() && !link.is_some_and(lang::is_source);
        }
        let last =
            name.text.trim_end_matches('/').rsplit(['/', '.', ':']).next().unwrap_or_default();
        let is_path =
            name.text.contains(['/', '.', ':']) && self.each_of(&name.text, from).is_none();
        !is_path || self.namesakes(last).any(|named| named.path == concept.path)
    }

    fn concepts_of(&self, name: &Name, from: &str) -> Vec<&Arc<Spec>> {
        if name.text.starts_with(lang::PACKAGE_PREFIX) {
            return Vec::new();
        }
        self.linked(name, from).unwrap_or_else(|| self.spelled_as(&name.text, from))
    }

    /// Whether the entry stands under a concept's name, and so only says more about that concept.
    fn is_remark(&self, entry: &Dependency, from: &str) -> bool {
        entry.groups.iter().any(|group| self.concept(group, from).is_some())
    }

    /// A title may hold what would otherwise end a head or split it: "Billing (v2)", "Q and A".
    fn titled(&self, entry: &Dependency, from: &str) -> Vec<&Arc<Spec>> {
        if entry.names.iter().any(|name| name.link.is_some()) {
            return Vec::new();
        }
        let wholes = [entry.text.split(": ").next().unwrap_or_default(), &entry.head];
        wholes
            .map(|whole| self.nearest(whole, from))
            .into_iter()
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }

    /// The concepts that `name` spells: "Orders", "the Orders concept", "src/orders", "shop.orders",
    /// "Orders.getTotal", "@shop/orders", "Orders (reads)" or "Orders/Users".
    pub fn spelled_as(&self, name: &str, from: &str) -> Vec<&Arc<Spec>> {
        let plainly = self.spelled_plainly(name, from);
        if !plainly.is_empty() {
            return plainly;
        }
        match self.located.get(&(from.into(), name.into())) {
            Some(paths) => paths.iter().filter_map(|path| self.at(path)).collect(),
            None => self.on_import_path(name, from, None),
        }
    }

    /// The spellings that the specs alone settle.
    fn spelled_plainly(&self, name: &str, from: &str) -> Vec<&Arc<Spec>> {
        let lower = name.to_lowercase();
        let bare = lower.trim_start_matches("the ");
        let bare = NOUNS.iter().find_map(|noun| bare.strip_suffix(noun)).unwrap_or(bare);
        let (concept, member) = name.split_once(['.', '/', ':', '(']).unwrap_or_default();
        // A title is capitalised, and an outside package such as `firebase/auth` is not.
        let is_member = name[concept.len()..].starts_with('(')
            || concept.starts_with(char::is_uppercase) && !paths::is_brand_suffix(member);
        let relative = || path::join(path::parent(from), name);
        let attempts: [&dyn Fn() -> Vec<_>; 6] = [
            &|| self.nearest(name, from),
            &|| self.nearest(bare, from),
            &|| self.at_path(&as_path(name), from).into_iter().collect(),
            &|| self.each_of(name, from).unwrap_or_default(),
            &|| if is_member { self.nearest(concept, from) } else { Vec::new() },
            &|| {
                name.starts_with("../")
                    .then(|| self.owner_apart(&relative(), from))
                    .flatten()
                    .into_iter()
                    .collect()
            },
        ];
        attempts.iter().map(|attempt| attempt()).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The concepts of a list, if all of its names are concepts. In "Orders/users" the second is a file.
    fn each_of(&self, list: &str, from: &str) -> Option<Vec<&Arc<Spec>>> {
        let names = list.split([',', '+', '&', '|', '/']).map(str::trim);
        let is_name = |name: &str| !list.contains('/') || name.starts_with(char::is_uppercase);
        names.map(|name| self.concept(name, from).filter(|_| is_name(name))).collect()
    }

    /// The innermost concept on an import path, which starts at a package's name, an alias or any
    /// source root. Without the project's files, as for a spec that is not saved yet, it is a guess.
    fn on_import_path(
        &self,
        name: &str,
        from: &str,
        files: Option<(&Tree, &Aliases)>,
    ) -> Vec<&Arc<Spec>> {
        let mut expanded = files.into_iter().flat_map(|(_, aliases)| aliases.expand(name, from));
        let by_alias = expanded.find_map(|(package, rest)| {
            let places =
                [path::join(&package, &path::join("src", rest)), path::join(&package, rest)];
            let owners = places.iter().filter_map(|place| self.owner_apart(place, from));
            let inside = self
                .namesakes(path::name(name))
                .filter(|it| path::is_inside(it.folder(), &package));
            let inside = inside.filter(|it| paths::ends_with(it.folder(), rest));
            owners
                .max_by_key(|owner| owner.folder().len())
                .or_else(|| nearest_of(inside, from).first().copied())
        });
        if let Some(concept) = by_alias {
            return vec![concept];
        }
        let written = as_path(name);
        let local = unaliased(&written);
        let is_scoped = local.starts_with('@');
        if is_scoped && files.is_none() {
            return self.nearest(path::name(name), from);
        }
        let ending_in = |end: &str| {
            let member = path::inside(local, end).unwrap_or_default();
            // One word is too little to tell `orders/service` from `database/sql`.
            let is_certain = member.is_empty() || end.contains('/') || local != written;
            let is_meant = |concept: &&Arc<Spec>| {
                paths::ends_with(concept.folder(), end.trim_start_matches('@'))
                    && (is_certain
                        || !is_scoped
                            && files.is_none_or(|(tree, _)| {
                                paths::has_member(tree, concept, name, member)
                            }))
            };
            nearest_of(self.namesakes(path::name(end)).filter(is_meant), from)
        };
        path::upwards(local).map(ending_in).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The concepts whose names stand in `prose` as whole words, in order.
    pub fn mentioned_in(&self, prose: &str, from: &str) -> Vec<&Arc<Spec>> {
        let words: Vec<&str> = text::words(prose).map(|(_, word)| word).collect();
        let mut found: Vec<&Arc<Spec>> = Vec::new();
        let mut rest = &words[..];
        while !rest.is_empty() {
            let mut lengths = (1..=MAX_NAME_WORDS.min(rest.len())).rev();
            let longest =
                lengths.find(|length| self.by_name.contains_key(&key(&rest[..*length].concat())));
            let (name, after) = rest.split_at(longest.unwrap_or(1));
            if longest.is_some() {
                found.extend(self.nearest(&name.concat(), from));
            }
            rest = after;
        }
        without_repeats(found)
    }

    /// The concepts that a statement of a `data boundary` names, unless it is to forbid them.
    pub fn used_in(&self, statement: &Statement, from: &str) -> Vec<&Arc<Spec>> {
        let mut used = Vec::new();
        for clause in &statement.permitted {
            let (paths, words): (Vec<&str>, Vec<&str>) =
                clause.split_whitespace().partition(|it| paths::is_path_in_prose(it));
            used.extend(self.mentioned_in(&words.join(" "), from));
            used.extend(paths.into_iter().flat_map(|path| self.spelled_as(path, from)));
        }
        used
    }

    /// The concepts that files under `spec` may use because of it.
    pub fn declared_by(&self, spec: &Spec) -> Vec<&Arc<Spec>> {
        let is_listed = |index: &usize| std::ptr::eq(&*self.specs[*index], spec);
        match self.position(&spec.path).filter(is_listed) {
            Some(index) => self.declared_at(index).allowed.iter().collect(),
            None => self.read_declarations(spec),
        }
    }

    /// Whether the spec at `path` declares `concept`, or a concept that it is nested in.
    pub fn declares(&self, path: &str, concept: &Spec) -> bool {
        matches!(self.ruling(path, concept), Some(Ruling::Declared(_)))
    }

    /// What the spec at `path` says of `concept`, or else of the nearest concept around it. What it
    /// says of a concept around itself covers no other.
    pub fn ruling(&self, path: &str, concept: &Spec) -> Option<Ruling<'_>> {
        let Declared { allowed, banned } = self.declared_at(self.position(path)?);
        let around =
            path::upwards(concept.folder()).skip(1).take_while(|it| !path::is_inside(path, it));
        std::iter::once(concept.folder()).chain(around).find_map(|folder| {
            let is_there = |spec: &&Arc<Spec>| spec.folder() == folder;
            let ban = banned.iter().find(is_there).map(|spec| Ruling::Banned(spec));
            ban.or_else(|| allowed.iter().find(is_there).map(|spec| Ruling::Declared(spec)))
        })
    }

    fn declared_at(&self, index: usize) -> &Declared {
        let spec = &self.specs[index];
        let read = || Declared {
            allowed: self.read_declarations(spec).into_iter().cloned().collect(),
            banned: self.read_bans(spec).into_iter().cloned().collect(),
        };
        self.declared[index].get_or_init(read)
    }

    fn read_bans(&self, spec: &Spec) -> Vec<&Arc<Spec>> {
        let banned = spec.bans.iter().flat_map(|entry| self.banned_by(entry, &spec.path));
        without_repeats(banned.filter_map(|concept| self.at(&concept.path)).collect())
    }

    fn read_declarations(&self, spec: &Spec) -> Vec<&Arc<Spec>> {
        let from = &spec.path;
        let mut declared: Vec<&Arc<Spec>> = match spec.kind {
            Kind::Concept => {
                let named = spec
                    .dependencies
                    .iter()
                    .flatten()
                    .flat_map(|entry| self.named_by(entry, from).concepts);
                named.filter_map(|concept| self.at(&concept.path)).collect()
            }
            Kind::Pipeline => spec
                .data_boundary
                .iter()
                .flat_map(|statement| self.used_in(statement, from))
                .collect(),
            Kind::Syncs => {
                let steps =
                    (spec.syncs.iter()).flat_map(|sync| sync.steps().chain(&sync.conditions));
                let targets =
                    spec.routes.iter().flat_map(|route| &route.targets).map(|target| &target.text);
                let sources = spec.routes.iter().flat_map(|route| &route.source);
                let names = steps.map(|step| &step.concept).chain(sources).chain(targets);
                names.flat_map(|name| self.spelled_as(name, from)).collect()
            }
        };
        let banned: HashSet<&str> = self.read_bans(spec).into_iter().map(|it| &*it.path).collect();
        declared.retain(|concept| concept.path != *from && !banned.contains(&*concept.path));
        without_repeats(declared)
    }
}

/// An emoji or other decoration around a name is no part of it.
fn key(name: &str) -> String {
    let bare = name.trim_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '+' | '#'));
    text::fold(if bare.is_empty() { name } else { bare })
}

/// There are several when they are equally near, since a wrong guess would make a false finding.
fn nearest_of<'a>(specs: impl Iterator<Item = &'a Arc<Spec>>, from: &str) -> Vec<&'a Arc<Spec>> {
    specs.min_set_by_key(|spec| {
        let shared = path::shared_depth(spec.folder(), path::parent(from));
        (spec.path == from, Reverse(shared), path::parts(spec.folder()).count())
    })
}

fn as_path(name: &str) -> String {
    if name.contains('/') { name.into() } else { module_as_path(name) }
}

fn without_repeats(specs: Vec<&Arc<Spec>>) -> Vec<&Arc<Spec>> {
    specs.into_iter().unique_by(|spec| Arc::as_ptr(spec)).collect()
}
