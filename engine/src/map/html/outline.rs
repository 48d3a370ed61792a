//! The tree of what the page shows as boxes: folders, and files as far as there is room.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::lang::Place;
use crate::map::escape;
use crate::map::survey::{Found, Survey, Tally};
use crate::modules::uses;
use crate::path;
use crate::text::{count, inline};

/// The page has the finest [`Detail`] at which its leaves and links are no more than this. So the
/// time to its first view has a limit, however many files there are.
const MAX_ITEMS: usize = 40_000;

/// Beside subfolders, more files than this share one box.
const MAX_LOOSE_FILES: usize = 6;

/// A view with no more boxes than this says little, so it shows the folders in them instead.
const SPARSE_BOXES: usize = 3;
const MAX_LIFTED_FOLDERS: usize = 10;

const MAX_PURPOSE_CHARS: usize = 400;

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Files,
    Folders,
    Modules,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Folder,
    File,
    /// The files that lie in a folder beside its subfolders.
    Loose,
    /// Some of what a folder holds, where that is too much for one view.
    Group,
}

#[derive(Serialize)]
pub struct Node<'p> {
    pub kind: Kind,
    pub name: String,
    pub path: &'p str,
    /// The root is its own.
    pub parent: usize,
    #[serde(skip)]
    pub children: Vec<usize>,
    /// The node of the module that it is, or is in.
    pub module: Option<usize>,
    /// These counts leave out its children.
    pub files: usize,
    #[serde(flatten)]
    pub tally: Tally,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec: Option<Spec<'p>>,
}

#[derive(Serialize)]
pub struct Spec<'p> {
    kind: &'static str,
    path: &'p str,
    purpose: String,
}

/// The imports between two leaves.
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub imports: Vec<usize>,
}

/// A folder, and a file in it if that has a node of its own.
type Leaf<'p> = (&'p str, Option<&'p str>);

pub struct Outline<'p> {
    /// The root is first.
    pub nodes: Vec<Node<'p>>,
    pub links: Vec<Link>,
    /// By import. One within a leaf has none.
    pub link_of: Vec<Option<usize>>,
    pub folders: FxHashMap<&'p str, usize>,
    leaves: FxHashMap<Leaf<'p>, usize>,
    detail: Detail,
    /// The folders that are imported as a whole, as in Go. Their files have no nodes.
    packages: FxHashSet<&'p str>,
}

#[derive(Default)]
struct Contents<'p> {
    folders: BTreeSet<&'p str>,
    /// The number of files in each leaf.
    leaves: BTreeMap<Option<&'p str>, usize>,
}

impl<'p> Outline<'p> {
    pub fn of(survey: &Survey<'p>) -> Outline<'p> {
        let packages = survey.imports.iter().filter_map(|import| match import.lead.place {
            Place::Folder(dir) => Some(dir.path()),
            Place::File(_) => None,
        });
        let (nodes, links, link_of, folders, leaves) = Default::default();
        let (detail, packages) = (Detail::Files, packages.collect());
        let mut outline = Outline { nodes, links, link_of, folders, leaves, detail, packages };
        for coarser in [Detail::Folders, Detail::Modules] {
            if !outline.fits(survey) {
                outline.detail = coarser;
            }
        }

        let mut contents: BTreeMap<&str, Contents<'p>> = BTreeMap::new();
        for (folder, file) in survey.files.iter().map(|it| outline.leaf(survey, Place::File(it))) {
            *contents.entry(folder).or_default().leaves.entry(file).or_default() += 1;
        }
        for folder in Vec::from_iter(contents.keys().chain(&survey.modules).copied()) {
            for inner in path::upwards(folder).take_while(|it| it.len() > survey.folder.len()) {
                contents.entry(path::parent(inner)).or_default().folders.insert(inner);
            }
        }
        outline.add_folder(survey, survey.folder, 0, &mut contents);
        outline.add_links(survey);
        for found in &survey.findings {
            let node = outline.node_of(survey, found);
            outline.nodes[node].tally.add(found.tally());
        }
        outline
    }

    fn leaf(&self, survey: &Survey<'p>, place: Place<'p>) -> Leaf<'p> {
        let home = uses::home_of_place(survey.project, place);
        match (self.detail, place) {
            (Detail::Modules, _) => (survey.module_of(home), None),
            (Detail::Files, Place::File(file)) if !self.packages.contains(home) => {
                (home, Some(file.path()))
            }
            _ => (home, None),
        }
    }

    fn ends(&self, survey: &Survey<'p>, import: usize) -> [Leaf<'p>; 2] {
        survey.imports[import].lead.ends().map(|place| self.leaf(survey, place))
    }

    fn fits(&self, survey: &Survey<'p>) -> bool {
        let leaves = survey.files.iter().map(|file| [self.leaf(survey, Place::File(file)); 2]);
        let links = (0..survey.imports.len()).map(|import| self.ends(survey, import));
        leaves.chain(links).unique().nth(MAX_ITEMS).is_none()
    }

    /// Adds a node to the children of `parent`.
    pub fn add(&mut self, kind: Kind, name: &str, path: &'p str, parent: usize) -> usize {
        let (id, name) = (self.nodes.len(), inline(name).into_owned());
        let module = self.nodes.get(parent).and_then(|parent| parent.module);
        self.nodes.get_mut(parent).into_iter().for_each(|parent| parent.children.push(id));
        let (children, files, tally, spec) = Default::default();
        self.nodes.push(Node { kind, name, path, parent, children, module, files, tally, spec });
        id
    }

    fn add_folder(
        &mut self,
        survey: &Survey<'p>,
        folder: &'p str,
        parent: usize,
        contents: &mut BTreeMap<&str, Contents<'p>>,
    ) {
        let spec = survey.partition.spec(folder);
        let root = survey.project.root().file_name().unwrap_or_default().to_string_lossy();
        let name = match survey.partition.concept(folder) {
            Some(concept) => &concept.name,
            None if folder.is_empty() => &*root,
            None => self
                .nodes
                .get(parent)
                .and_then(|it| path::inside(folder, it.path))
                .unwrap_or(folder),
        };
        let id = self.add(Kind::Folder, name, folder, parent);
        self.folders.insert(folder, id);
        let module =
            Some(survey.module_of(folder)).filter(|it| survey.modules.binary_search(it).is_ok());
        self.nodes[id].module = module.and_then(|module| self.folders.get(module)).copied();
        self.nodes[id].spec = spec.map(|spec| Spec {
            kind: spec.kind.word(),
            path: &spec.path,
            purpose: escape::shortened(&escape::purpose(spec), MAX_PURPOSE_CHARS),
        });

        let Contents { folders, leaves } = contents.remove(folder).unwrap_or_default();
        let folders = lifted(survey, folders, leaves.len().min(1), contents);
        folders.iter().for_each(|inner| self.add_folder(survey, inner, id, contents));
        let mut holder = id;
        if !folders.is_empty() && (leaves.len() > MAX_LOOSE_FILES || leaves.contains_key(&None)) {
            holder = self.add(Kind::Loose, &count(leaves.values().sum(), "file"), folder, id);
        }
        for (file, files) in leaves {
            let leaf = file.map_or(holder, |it| self.add(Kind::File, path::name(it), it, holder));
            self.nodes[leaf].files = files;
            self.leaves.insert((folder, file), leaf);
        }
    }

    fn add_links(&mut self, survey: &Survey<'p>) {
        let mut positions = FxHashMap::default();
        for import in 0..survey.imports.len() {
            let [from, to] = self.ends(survey, import).map(|leaf| self.leaves.get(&leaf).copied());
            let link = from.zip(to).filter(|(from, to)| from != to).map(|(from, to)| {
                *positions.entry((from, to)).or_insert_with(|| {
                    self.links.push(Link { from, to, imports: Vec::new() });
                    self.links.len() - 1
                })
            });
            link.iter().for_each(|link| self.links[*link].imports.push(import));
            self.link_of.push(link);
        }
    }

    /// The leaf of the finding's file, or for a spec the node of its folder.
    pub fn node_of(&self, survey: &Survey<'p>, found: &Found) -> usize {
        let path = &found.finding.file;
        let code = survey.files.binary_search_by_key(&&**path, |file| file.path()).ok();
        let leaf =
            code.and_then(|it| self.leaves.get(&self.leaf(survey, Place::File(survey.files[it]))));
        let folder = || path::upwards(path::parent(path)).find_map(|it| self.folders.get(it));
        leaf.or_else(folder).copied().unwrap_or(0)
    }

    /// The node, and then each one above it.
    pub fn upwards(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| (*node > 0).then(|| self.nodes[*node].parent))
    }
}

/// `folders`, where some that only hold other folders give way to those: `apps` becomes `apps/client`
/// and `apps/server`. `others` is the number of boxes beside them.
fn lifted<'p>(
    survey: &Survey<'p>,
    folders: BTreeSet<&'p str>,
    others: usize,
    contents: &BTreeMap<&str, Contents<'p>>,
) -> BTreeSet<&'p str> {
    let is_sparse = (2..=SPARSE_BOXES).contains(&(folders.len() + others));
    let most = if is_sparse { MAX_LIFTED_FOLDERS } else { 1 };
    let inner = |folder: &str| {
        let only_holds = |it: &&Contents<'p>| it.leaves.is_empty() && it.folders.len() <= most;
        let is_module = survey.modules.binary_search(&folder).is_ok();
        contents.get(folder).filter(only_holds).filter(|_| !is_module).map(|it| it.folders.clone())
    };
    if folders.iter().all(|folder| inner(folder).is_none()) {
        return folders;
    }
    let folders = folders.into_iter().flat_map(|folder| inner(folder).unwrap_or([folder].into()));
    lifted(survey, folders.collect(), others, contents)
}
