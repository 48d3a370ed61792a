//! All of a project's specs, and which concept a name means.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::dependencies::is_folder_link;
use super::references::without_bans;
use super::{Dependency, Kind, Part, Spec, module_as_path, unaliased};
use crate::memo::Memo;
use crate::path;
use crate::text::{self, Unreadable};
use crate::tree::Tree;

/// A concept's name is looked for in prose up to this many words.
const MAX_NAME_WORDS: usize = 4;

/// What people call a concept, after its name.
const NOUNS: [&str; 8] =
    ["concept", "module", "service", "package", "crate", "app", "domain", "feature"];

/// Fewer specs are read sooner than a thread starts.
const PARALLEL_FROM: usize = 16;

pub struct Catalog {
    /// Sorted by path.
    specs: Vec<Arc<Spec>>,
    /// For each spec, what has been worked out from it and the others.
    memos: Vec<Memo>,
    by_name: HashMap<String, Vec<usize>>,
}

/// What one dependency entry names.
#[derive(Default)]
pub struct Named<'a> {
    pub concepts: Vec<&'a Arc<Spec>>,
    pub outside_systems: Vec<&'a str>,
}

struct Declared(Vec<Arc<Spec>>);

impl Catalog {
    /// Walks the whole tree, unless that has been done.
    pub fn of(tree: &Tree) -> &Catalog {
        if let Some(catalog) = tree.spec_memo().peek() {
            return catalog;
        }
        let files = tree.top().specs_below();
        let specs = match files.len() < PARALLEL_FROM {
            true => files.iter().map(|file| Spec::of(tree, file).clone()).collect(),
            false => files.par_iter().map(|file| Spec::of(tree, file).clone()).collect(),
        };
        tree.spec_memo().once(|| Catalog::new(specs))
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
        Catalog { memos: specs.iter().map(|_| Memo::default()).collect(), specs, by_name }
    }

    /// The catalog as it would be with `spec` saved.
    pub fn with(&self, spec: Arc<Spec>) -> Catalog {
        let others = self.specs.iter().filter(|other| other.path != spec.path).cloned();
        Catalog::new(others.chain([spec.clone()]).collect())
    }

    pub fn specs(&self) -> &[Arc<Spec>] {
        &self.specs
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Arc<Spec>> + Clone {
        self.specs.iter().filter(move |spec| spec.kind == kind)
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
        self.nearest(name, from).next()
    }

    /// Several when they are equally near, since a wrong guess would make a false finding.
    fn nearest<'a>(
        &'a self,
        name: &str,
        from: &str,
    ) -> impl Iterator<Item = &'a Arc<Spec>> + use<'a> {
        let indexes = self.by_name.get(&key(name)).map_or(&[][..], Vec::as_slice);
        let specs = indexes.iter().map(|index| &self.specs[*index]);
        let distance = |spec: &Spec| {
            let shared = path::shared_depth(spec.folder(), path::parent(from));
            (spec.path == from, Reverse(shared), path::parts(spec.folder()).count())
        };
        let least = specs.clone().map(|spec| distance(spec)).min();
        specs.filter(|spec| Some(distance(spec)) == least).collect::<Vec<_>>().into_iter()
    }

    /// The concept whose folder or spec `written` is the path of, from the spec at `from` or the root.
    fn at_path(&self, written: &str, from: &str) -> Option<&Arc<Spec>> {
        let file_name = Kind::Concept.file_name();
        let written = written.split('#').next().unwrap_or_default().trim_end_matches(file_name);
        let bases = [path::parent(from), "", path::parent(path::parent(from))];
        let mut found = bases
            .into_iter()
            .filter_map(|base| self.at(&path::join(&path::join(base, written), file_name)));
        found.find(|spec| spec.path != from)
    }

    /// A link to a folder, such as `../billing/tax/`, means whichever concept owns that folder.
    fn linked(&self, link: &str, from: &str) -> Option<&Arc<Spec>> {
        let target = percent_decode_str(link).decode_utf8_lossy();
        if !is_folder_link(link) {
            return self.at_path(&target, from);
        }
        let folder = path::join(path::parent(from), &target);
        let mut apart = path::upwards(&folder).take_while(|above| !path::is_inside(from, above));
        apart.find_map(|above| self.at(&path::join(above, Kind::Concept.file_name())))
    }

    pub fn named_by<'a>(&'a self, entry: &'a Dependency, from: &str) -> Named<'a> {
        let mut named = Named::default();
        if entry.group.as_ref().is_some_and(|group| self.concept(group, from).is_some()) {
            return named;
        }
        named.concepts.extend(entry.links.iter().filter_map(|link| self.linked(link, from)));
        // A title may hold what would otherwise end a head or split it: "Billing (v2)", "Q and A".
        let wholes = [entry.text.split(": ").next().unwrap_or_default(), &entry.head];
        for whole in wholes {
            if named.concepts.is_empty() {
                named.concepts.extend(self.nearest(whole, from));
            }
        }
        let has_unlinked_names = (1..entry.names().count()).contains(&entry.links.len());
        if !named.concepts.is_empty() && !has_unlinked_names {
            return named;
        }
        for name in entry.names() {
            let concepts = self.spelled_as(name, from);
            if concepts.is_empty() && !entry.is_prose {
                named.outside_systems.push(name);
            }
            named.concepts.extend(concepts);
        }
        named
    }

    /// "Orders", "the Orders concept", "src/orders", "shop.orders", "Orders.getTotal",
    /// "@shop/orders", "Orders (reads)" or "Orders/Users".
    pub fn spelled_as(&self, name: &str, from: &str) -> Vec<&Arc<Spec>> {
        let lower = name.to_lowercase();
        let bare = lower.trim_start_matches("the ");
        let bare = NOUNS.iter().find_map(|noun| bare.strip_suffix(noun)).unwrap_or(bare);
        let as_path = if name.contains('/') { name.into() } else { module_as_path(name) };
        let before_member = name.split(['.', '/', ':', '(']).next().unwrap_or_default();
        let attempts: [&dyn Fn() -> Vec<_>; 7] = [
            &|| self.nearest(name, from).collect(),
            &|| self.nearest(bare, from).collect(),
            &|| self.at_path(&as_path, from).into_iter().collect(),
            &|| self.each_of(name, from).unwrap_or_default(),
            &|| self.nearest(before_member, from).collect(),
            &|| self.on_import_path(unaliased(&as_path), from),
            &|| self.nearest(path::name(name), from).collect(),
        ];
        attempts.iter().map(|attempt| attempt()).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// `None` unless all of the list are concepts. In "Orders/users" the second is a file.
    fn each_of(&self, list: &str, from: &str) -> Option<Vec<&Arc<Spec>>> {
        let names = list.split([',', '+', '&', '|', '/']).map(str::trim);
        let is_name = |name: &str| !list.contains('/') || name.starts_with(char::is_uppercase);
        names.map(|name| self.concept(name, from).filter(|_| is_name(name))).collect()
    }

    /// The innermost concept on a path that starts at a source root, wherever that is.
    fn on_import_path(&self, written: &str, from: &str) -> Vec<&Arc<Spec>> {
        let ending_in = |end: &str| {
            let named = self.nearest(path::name(end), from);
            named.filter(|spec| spec.folder().ends_with(end)).collect::<Vec<_>>()
        };
        path::upwards(written).map(ending_in).find(|found| !found.is_empty()).unwrap_or_default()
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

    /// The concepts that a line of a `data boundary` names, unless it is to forbid them.
    pub fn used_in(&self, line: &str, from: &str) -> Vec<&Arc<Spec>> {
        without_bans(line).flat_map(|clause| self.mentioned_in(clause, from)).collect()
    }

    /// The concepts that files under `spec` may use because of it.
    pub fn declared_by(&self, spec: &Spec) -> Vec<&Arc<Spec>> {
        let is_listed = |index: &usize| std::ptr::eq(&*self.specs[*index], spec);
        match self.position(&spec.path).filter(is_listed) {
            Some(index) => self.declared_at(index).iter().collect(),
            None => self.read_declarations(spec),
        }
    }

    /// Whether the spec at `path` declares `concept`.
    pub fn declares(&self, path: &str, concept: &Spec) -> bool {
        let declared = self.position(path).map_or(&[][..], |index| self.declared_at(index));
        declared.iter().any(|spec| spec.path == concept.path)
    }

    fn declared_at(&self, index: usize) -> &[Arc<Spec>] {
        let read =
            || Declared(self.read_declarations(&self.specs[index]).into_iter().cloned().collect());
        &self.memos[index].once(read).0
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
            Kind::Pipeline => {
                spec.lines(Part::DataBoundary).flat_map(|line| self.used_in(line, from)).collect()
            }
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
        declared.retain(|concept| concept.path != *from);
        without_repeats(declared)
    }
}

/// An emoji or other decoration around a name is no part of it.
fn key(name: &str) -> String {
    let bare = name.trim_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '+' | '#'));
    text::fold(if bare.is_empty() { name } else { bare })
}

fn without_repeats(mut specs: Vec<&Arc<Spec>>) -> Vec<&Arc<Spec>> {
    let mut seen = std::collections::HashSet::new();
    specs.retain(|spec| seen.insert(Arc::as_ptr(spec)));
    specs
}
