//! A `.csproj`: which projects its files can see, and the usings that they all have.

use std::sync::Arc;

use itertools::Itertools;
use quick_xml::events::Event;
use rustc_hash::FxHashSet;

use super::{DECLARATIONS, GLOBAL, key};
use crate::lang::{self, Problem};
use crate::path;
use crate::text::Lines;
use crate::tree::{Dir, Query, Tree, TreeSlot, digest_of, unrecorded};

pub const EXTENSION: &str = ".csproj";

/// MSBuild adds the nearest of each to a project.
pub const SHARED_FILES: [&str; 2] = ["Directory.Build.props", "Directory.Build.targets"];

/// What `ImplicitUsings` opens, by the end of the name of the project's SDK.
const IMPLICIT_USINGS: [(&[&str], &str); 4] = [
    (
        &[""],
        "System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading \
        System.Threading.Tasks",
    ),
    (
        &[".Web", ".Worker", ".BlazorWebAssembly"],
        "Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection \
        Microsoft.Extensions.Logging",
    ),
    (&[".Web", ".Worker"], "Microsoft.Extensions.Hosting"),
    (
        &[".Web"],
        "System.Net.Http.Json Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting \
        Microsoft.AspNetCore.Http Microsoft.AspNetCore.Routing",
    ),
];

#[derive(Default)]
pub struct Project {
    /// `None` for files that no project holds.
    pub folder: Option<String>,
    /// The folders of the projects that it refers to.
    references: Vec<String>,
    /// It refers to others in ways that only MSBuild could work out.
    is_vague: bool,
    /// As the entry of a scope has them.
    usings: Vec<String>,
    sdk: String,
    /// The project's own file is read first, and overrides the shared ones.
    has_implicit_usings: Option<bool>,
    removed_usings: Vec<String>,
    /// The names of its packages, and the first part of each with a dot after it.
    packages: FxHashSet<String>,
    pub problems: Vec<(String, Problem)>,
}

/// A new file in a folder, or a new package in a project, changes nothing for the files there.
static NEAREST: Query = Query {
    name: "csharp project",
    ask: |tree, folder, _| {
        let it = Project::nearest(tree, folder);
        digest_of((&it.folder, &it.references, it.is_vague, &it.usings, &it.problems))
    },
};

static PACKAGE: Query = Query {
    name: "csharp package",
    ask: |tree, folder, name| has_package(tree, folder, name).into(),
};

/// A project has the packages of those that it refers to.
fn has_package(tree: &Tree, folder: &str, name: &str) -> bool {
    let has = |folder: &str| Project::nearest(tree, folder).packages.contains(name);
    has(folder) || Project::seen_from(tree, folder).is_some_and(|all| all.iter().any(|it| has(it)))
}

impl Project {
    /// The one that holds the file at `path`.
    pub fn above(tree: &Tree, path: &str) -> Arc<Project> {
        tree.depend_on(&NEAREST, path::parent(path), "");
        unrecorded(|| Project::nearest(tree, path::parent(path)))
    }

    fn nearest(tree: &Tree, folder: &str) -> Arc<Project> {
        static BY_FOLDER: TreeSlot<String, Arc<Project>> = TreeSlot::new();
        BY_FOLDER.get(tree, folder, || {
            match tree.dir(folder).and_then(|dir| Project::read(tree, dir)) {
                Some(project) => project.into(),
                None if folder.is_empty() => Arc::default(),
                None => Project::nearest(tree, path::parent(folder)),
            }
        })
    }

    fn read(tree: &Tree, dir: &Dir) -> Option<Project> {
        let own = Vec::from_iter(dir.files().filter(|file| file.name().ends_with(EXTENSION)));
        own.first()?;
        let nearest =
            |name| path::upwards(dir.path()).find_map(|it| tree.file(&path::join(it, name)));
        let mut project = Project { folder: Some(dir.path().into()), ..Project::default() };
        for file in own.into_iter().chain(SHARED_FILES.into_iter().filter_map(nearest)) {
            let text = tree.manifest(file.path()).map_err(|cause| Problem::new(1, cause));
            if let Err(problem) = text.and_then(|text| project.add(dir.path(), &text)) {
                project.problems.push((file.path().into(), problem));
                project.is_vague = true;
            }
        }
        project.add_implicit_usings();
        Some(project)
    }

    fn add_implicit_usings(&mut self) {
        if self.has_implicit_usings != Some(true) {
            return;
        }
        let is_for_sdk = |ends: &[&str]| ends.iter().any(|end| self.sdk.ends_with(end));
        let groups = IMPLICIT_USINGS.iter().filter(|it| is_for_sdk(it.0));
        let names = groups.flat_map(|it| it.1.split(' '));
        let kept = names.filter(|name| !self.removed_usings.iter().any(|it| it == name));
        self.usings.extend(kept.map(|name| format!("0  {name}")));
    }

    fn add(&mut self, folder: &str, text: &str) -> Result<(), Problem> {
        let mut reader = quick_xml::Reader::from_str(text);
        loop {
            let element = match reader.read_event() {
                Ok(Event::Start(element) | Event::Empty(element)) => element,
                Ok(Event::Eof) => return Ok(()),
                Ok(_) => continue,
                Err(error) => {
                    let at = text.floor_char_boundary(reader.error_position() as usize);
                    return Err(Problem::syntax(Lines::new(text).at(at), error));
                }
            };
            let value = |name: &str| {
                let attribute = element.try_get_attribute(name).ok()??;
                Some(String::from_utf8_lossy(&attribute.value).into_owned())
            };
            match (element.local_name().as_ref(), value("Include")) {
                (b"ProjectReference", Some(file)) => {
                    self.is_vague |= file.contains(['$', '*', ';']);
                    self.references
                        .push(path::parent(&path::join(folder, &file.replace('\\', "/"))).into());
                }
                (b"PackageReference", Some(name)) => {
                    self.packages.extend(name.split('.').next().map(|head| [head, "."].concat()));
                    self.packages.insert(name.trim_end_matches(".net").into());
                }
                (b"Using", Some(name)) => {
                    let bound = value("Alias").or(value("Static").map(|_| "static".into()));
                    self.usings.push(format!("0 {} {name}", bound.unwrap_or_default()));
                }
                (b"Using", None) => self.removed_usings.extend(value("Remove")),
                (b"Project", _) => self.sdk.extend(value("Sdk")),
                (b"ImplicitUsings", _) => {
                    let rest = text.get(reader.buffer_position() as usize..).unwrap_or_default();
                    let setting =
                        rest.split('<').next().unwrap_or_default().trim().to_ascii_lowercase();
                    self.has_implicit_usings.get_or_insert(matches!(&*setting, "enable" | "true"));
                }
                (b"Compile", Some(file)) => self.is_vague |= file.starts_with(".."),
                (b"Import", _) => {
                    self.is_vague |= value("Project").is_some_and(|it| !it.starts_with('$'))
                }
                _ => {}
            }
        }
    }

    /// Whether its files can use the one at `path`, or may be able to.
    pub fn sees(&self, tree: &Tree, path: &str) -> bool {
        let (Some(own), Some(other)) = (&self.folder, &Project::above(tree, path).folder) else {
            return true;
        };
        own == other || Project::seen_from(tree, own).is_none_or(|seen| seen.contains(other))
    }

    /// The folders of the projects that the one in `own` refers to, directly or not, if they are known.
    fn seen_from(tree: &Tree, own: &str) -> Option<Arc<FxHashSet<String>>> {
        static SEEN: TreeSlot<String, Option<Arc<FxHashSet<String>>>> = TreeSlot::new();
        SEEN.get(tree, own, || {
            let (mut seen, mut pending) = (FxHashSet::default(), vec![own.to_string()]);
            while let Some(folder) = pending.pop() {
                let project = Project::above(tree, &path::join(&folder, EXTENSION));
                if project.is_vague {
                    return None;
                } else if seen.insert(folder) {
                    pending.extend(project.references.iter().cloned());
                }
            }
            Some(Arc::new(seen))
        })
    }

    pub fn has_package(&self, tree: &Tree, name: &str) -> bool {
        self.folder.as_ref().is_some_and(|folder| {
            tree.depend_on(&PACKAGE, folder, name);
            unrecorded(|| has_package(tree, folder, name))
        })
    }

    /// Those of the project's settings, and each `global using` of its files.
    pub fn global_usings(&self, tree: &Tree) -> Arc<[String]> {
        static USINGS: TreeSlot<Option<String>, Arc<[String]>> = TreeSlot::new();
        USINGS.get(tree, &self.folder, || {
            let folder = self.folder.as_deref();
            let settings = folder.map(|it| Project::above(tree, &path::join(it, EXTENSION)));
            let paths = DECLARATIONS.paths(tree, key::global_usings());
            let paths = paths.filter(|it| path::is_inside(it, folder.unwrap_or_default()));
            let files = paths
                .filter(|it| Project::above(tree, it).folder == self.folder)
                .filter_map(|it| tree.file(it));
            let written = files
                .flat_map(|file| &lang::imports(tree, file).list)
                .filter(|it| it.form == GLOBAL);
            let stated = settings.iter().flat_map(|it| it.usings.iter().cloned());
            stated.chain(written.map(|it| it.specifier().into())).unique().collect()
        })
    }
}
