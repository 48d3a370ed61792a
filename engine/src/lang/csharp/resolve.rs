//! Looks a name up as the compiler does: from the innermost namespace outwards, and at each first
//! among its own members and then through its usings.

use std::sync::Arc;

use itertools::Itertools;

use super::project::Project;
use super::{
    ATTRIBUTE, CALL, DECLARATIONS, FORM_BITS, MAX_USINGS, NAMED, NAMESPACE, OWNER, TARGET, TYPE,
    key,
};
use crate::lang::reader::scopes::scope_of;
use crate::lang::{self, Import, Resolution, Target};
use crate::path;
use crate::tree::{NameKey, Tree};

/// The library has methods of these names, so a call does not show that an extension is meant.
const LIBRARY_METHODS: &str = "AddRange AddScoped AddSingleton AddTransient AsEnumerable \
    ConfigureAwait ContainsKey CopyTo EndsWith FirstOrDefault ForEach GetService GetType GetValue \
    GetValueOrDefault GroupBy IndexOf LastOrDefault LogDebug LogError LogInformation LogWarning OrderBy \
    RemoveAll RemoveRange SelectMany SetValue SingleOrDefault StartsWith ThenBy ToArray ToDictionary \
    ToHashSet ToList ToLower ToString ToUpper TryAdd TryGetValue TryParse WriteLine";

const DEPENDS_ON_RECEIVER: &str =
    "it may be an extension method, which depends on the type of its receiver";

struct Using<'s> {
    /// How many names the namespace has that it stands in.
    depth: usize,
    /// Its alias, `static`, or nothing.
    bound: &'s str,
    target: &'s str,
}

/// What a name was found to mean.
enum Meaning<'t, 'n> {
    Namespace,
    /// A type, with the files that declare it.
    Type(&'n str, NameKey, Vec<&'t str>),
    Ambiguous,
}

struct Search<'t, 's> {
    tree: &'t Tree,
    from: &'s str,
    project: Arc<Project>,
    /// The global namespace, and then each that the name stands in.
    levels: Vec<NameKey>,
    usings: Vec<Using<'s>>,
    /// Whether types count that the project cannot see. Then only what is named in full or opened by a `using` does.
    is_lenient: bool,
}

pub fn resolve<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let (name, none) = (import.specifier(), Resolution::Found(Vec::new()));
    let (form, arity) = (import.form % (1 << FORM_BITS), import.form >> FORM_BITS);
    let (receiver, method) = name.rsplit_once('.').unwrap_or(("", name));
    if form == CALL && !DECLARATIONS.has(tree, key::any_extension(method)) {
        return none;
    }
    let Some(scope) = scope_of(tree, from, import) else { return none };
    let project = Project::above(tree, from);
    let global = project.global_usings(tree);
    if global.len() > MAX_USINGS {
        return Resolution::Unknown(format!(
            "its project has more than {MAX_USINGS} global usings"
        ));
    }
    let written = || scope.names().chain(global.iter().map(String::as_str));
    let head = name.trim_start_matches(':').split('.').next().unwrap_or(name);
    let suffixed = (form == ATTRIBUTE).then(|| [name, "Attribute"].concat());
    let is_known = form == CALL
        || [head]
            .into_iter()
            .chain(suffixed.as_deref())
            .any(|it| DECLARATIONS.has(tree, key::simple(it)))
        || written().any(|using| using.split(' ').nth(1) == Some(head));
    // Without a dot, nothing says which package an outside type is of. Its `using` stands for it.
    let outside = || {
        let starts_alike = |using: &str| {
            using.rsplit(' ').next().and_then(|it| it.split('.').next()) == Some(head)
        };
        let is_qualified = || {
            name.starts_with(':')
                || matches!(head, "System" | "Microsoft")
                || written().any(starts_alike)
                || project.has_package(tree, &[head, "."].concat())
                // Protobuf nests its types as `Order.Types.Line`.
                || form == TYPE && name.matches('.').count() > 1 && !name.contains(".Types.")
        };
        let is_outside = matches!(form, NAMESPACE | TARGET) || name.contains('.') && is_qualified();
        if is_outside { Resolution::External } else { Resolution::Found(Vec::new()) }
    };
    if !is_known {
        return outside();
    }
    if matches!(form, OWNER | NAMED) && is_member_of_other_part(tree, from, head) {
        return none;
    }
    let mut levels = vec![key::of([])];
    scope
        .specifier()
        .split_terminator('.')
        .for_each(|it| levels.push(levels[levels.len() - 1].child(it)));
    let parse = |using| {
        let (depth, bound, target) = str::split(using, ' ').collect_tuple()?;
        Some(Using { depth: depth.parse().ok()?, bound, target })
    };
    let usings = written().filter_map(parse).collect();
    let mut search =
        Search { tree, from, project: project.clone(), levels, usings, is_lenient: false };
    if form == CALL {
        return match search.extension(method) {
            certain if receiver.is_empty() => certain,
            Resolution::Found(targets) if targets.is_empty() => none,
            _ if matches!(search.find(receiver, 0, true), Some(Meaning::Type(..))) => none,
            _ => Resolution::Unknown(DEPENDS_ON_RECEIVER.into()),
        };
    }
    let mut find = |is_lenient| {
        search.is_lenient = is_lenient;
        let uses_usings = !matches!(form, NAMESPACE | TARGET);
        let as_attribute = suffixed.as_ref().and_then(|it| search.find(it, arity, uses_usings));
        as_attribute.map(|it| it.named(name)).or_else(|| search.find(name, arity, uses_usings))
    };
    match find(false).or_else(|| find(true)) {
        Some(Meaning::Type(_, key, _))
            if form == OWNER && !DECLARATIONS.has(tree, key::statics(key)) =>
        {
            none
        }
        Some(Meaning::Type(_, _, files)) if files.contains(&from) => none,
        Some(Meaning::Type(name, _, files)) => {
            let files = files.into_iter().filter_map(|file| tree.file(file));
            Resolution::Found(files.map(|file| Target::file(file, [name])).collect())
        }
        Some(Meaning::Ambiguous) => {
            Resolution::Unknown("several types of that name are in scope".into())
        }
        Some(Meaning::Namespace) if form == NAMESPACE && is_of_library(tree, &project, name) => {
            Resolution::External
        }
        Some(Meaning::Namespace) => none,
        None if form != NAMESPACE
            && is_own(tree, &project, if receiver.is_empty() { name } else { receiver }) =>
        {
            none
        }
        None => outside(),
    }
}

/// Whether the file at `from` has only partial types, and one has a property or a field of that name.
fn is_member_of_other_part(tree: &Tree, from: &str, name: &str) -> bool {
    let has_it = |keys: Vec<NameKey>| {
        keys.contains(&key::only_parts())
            && keys.into_iter().any(|of_type| DECLARATIONS.has(tree, key::member(of_type, name)))
    };
    DECLARATIONS.has(tree, key::any_member(name))
        && tree.file(from).is_some_and(|file| has_it(lang::declared(tree, file)))
}

/// A call of a static member by its bare name looks like that of any inherited method.
pub fn global_members<'a>(tree: &Tree, of_type: &str) -> Resolution<'a> {
    if DECLARATIONS.has(tree, key::of(of_type.trim_start_matches(':').split('.'))) {
        return Resolution::Unknown("any file of the project may use its members unseen".into());
    }
    Resolution::Found(Vec::new())
}

/// The outside namespaces that the project's settings and global usings open.
pub fn opened_packages(tree: &Tree, from: &str) -> Vec<String> {
    let project = Project::above(tree, from);
    let usings = project.global_usings(tree);
    let plain = usings.iter().take(MAX_USINGS).filter_map(|it| it.strip_prefix("0  "));
    let names = plain.map(|it| it.trim_start_matches(':'));
    names.filter(|it| !is_own(tree, &project, it)).map(String::from).collect()
}

fn is_own(tree: &Tree, project: &Project, namespace: &str) -> bool {
    DECLARATIONS.has(tree, key::namespace(key::of(namespace.split('.'))))
        && !is_of_library(tree, project, namespace)
}

/// A project may add its extensions to the namespace of a library.
fn is_of_library(tree: &Tree, project: &Project, namespace: &str) -> bool {
    is_of_dotnet(namespace) || project.has_package(tree, namespace)
}

/// `Microsoft` also starts the namespaces of that company's own applications.
fn is_of_dotnet(namespace: &str) -> bool {
    let mut names = namespace.split('.');
    let libraries = ["AspNetCore", "Azure", "Data", "EntityFrameworkCore", "Extensions", "Maui"];
    match (names.next(), names.next()) {
        (Some("Microsoft"), Some(second)) => libraries.contains(&second),
        (first, _) => first == Some("System"),
    }
}

impl<'t> Meaning<'t, '_> {
    fn named<'n>(self, written: &'n str) -> Meaning<'t, 'n> {
        match self {
            Meaning::Type(_, key, files) => {
                Meaning::Type(written.rsplit('.').next().unwrap_or(written), key, files)
            }
            Meaning::Namespace => Meaning::Namespace,
            Meaning::Ambiguous => Meaning::Ambiguous,
        }
    }
}

impl<'t> Search<'t, '_> {
    fn is_namespace(&self, name: NameKey) -> bool {
        DECLARATIONS.has(self.tree, key::namespace(name))
    }

    /// The files that declare `key`, of those that the importer can see.
    fn files(&self, key: NameKey) -> Vec<&'t str> {
        let is_seen = |file: &&str| {
            lang::is_seen_from(self.tree, self.from, file)
                && (self.is_lenient || self.project.sees(self.tree, file))
        };
        DECLARATIONS.paths(self.tree, key).filter(is_seen).collect()
    }

    /// The parts of a partial type lie in one project. Of several projects, the nearest has the type.
    fn type_in<'n>(&self, namespace: NameKey, name: &'n str, arity: u8) -> Option<Meaning<'t, 'n>> {
        let key = key::of_type(namespace, name, arity);
        let mut files = self.files(key);
        if files.len() > 1 {
            let home = |file: &&str| {
                Project::above(self.tree, file).folder.clone().unwrap_or(path::parent(file).into())
            };
            files =
                files.into_iter().max_set_by_key(|file| path::shared_depth(&home(file), self.from));
            if !files.iter().map(home).all_equal() {
                return Some(Meaning::Ambiguous);
            }
        }
        (!files.is_empty()).then_some(Meaning::Type(name, key, files))
    }

    /// Follows `name` from a namespace, as far as its outermost type.
    fn below<'n>(
        &self,
        mut namespace: NameKey,
        name: &'n str,
        arity: u8,
    ) -> Option<Meaning<'t, 'n>> {
        let mut segments = name.split('.').peekable();
        while let Some(segment) = segments.next() {
            let arity = if segments.peek().is_none() { arity } else { 0 };
            if let Some(found) = self.type_in(namespace, segment, arity) {
                return Some(found);
            }
            namespace =
                Some(namespace.child(segment)).filter(|it| arity == 0 && self.is_namespace(*it))?;
        }
        Some(Meaning::Namespace)
    }

    /// The namespace or type that a `using` names, seen from where it stands.
    fn opened(&self, using: &Using) -> NameKey {
        let target = using.target.trim_start_matches(':');
        let depth = if using.target.starts_with(':') { 0 } else { using.depth };
        let head = target.split('.').next().unwrap_or(target);
        let mut inner = self.levels.iter().take(depth + 1).skip(1).rev();
        let start =
            inner.find(|level| self.is_namespace(level.child(head))).unwrap_or(&self.levels[0]);
        target.split('.').fold(*start, NameKey::child)
    }

    fn find<'n>(&self, name: &'n str, arity: u8, uses_usings: bool) -> Option<Meaning<'t, 'n>> {
        if let Some(rooted) = name.strip_prefix("::") {
            return self.below(self.levels[0], rooted, arity);
        }
        let (head, rest) = name.split_once('.').unwrap_or((name, ""));
        let head_arity = if rest.is_empty() { arity } else { 0 };
        for (depth, &level) in self.levels.iter().enumerate().rev() {
            let is_open =
                !self.is_lenient || !rest.is_empty() && self.is_namespace(level.child(head));
            if let Some(found) = is_open.then(|| self.below(level, name, arity)).flatten() {
                return Some(found);
            }
            let here = self.usings.iter().filter(|using| uses_usings && using.depth == depth);
            if let Some(alias) = here.clone().find(|using| using.bound == head && head_arity == 0) {
                let key = self.opened(alias);
                let files = self.files(key);
                if !files.is_empty() {
                    return Some(Meaning::Type(head, key, files));
                }
                return self.below(key, rest, arity).or(Some(Meaning::Namespace));
            }
            let opened = here
                .filter(|using| using.bound.is_empty())
                .map(|using| self.opened(using))
                .unique();
            match opened
                .filter_map(|namespace| self.type_in(namespace, head, head_arity))
                .at_most_one()
            {
                Ok(None) => {}
                Ok(found) => return found,
                Err(_) => return Some(Meaning::Ambiguous),
            }
        }
        None
    }

    /// The type of what a method is called on is not known. So an extension is certain only if it is
    /// the one in scope, and has a name of several words that the library does not use.
    fn extension(&self, name: &'t str) -> Resolution<'t> {
        let opened = self
            .usings
            .iter()
            .filter(|using| using.bound.is_empty())
            .map(|using| self.opened(using));
        let namespaces = self.levels.iter().copied().chain(opened).unique();
        let files =
            namespaces.flat_map(|it| self.files(key::extension(it, name))).unique().collect_vec();
        let plain = name.trim_end_matches("Async");
        let is_telling = plain.chars().filter(|it| it.is_uppercase()).count() > 1
            && !LIBRARY_METHODS.split(' ').contains(&plain);
        match files[..] {
            _ if files.contains(&self.from) => Resolution::Found(Vec::new()),
            [file] if is_telling => Resolution::Found(Vec::from_iter(
                self.tree.file(file).map(|it| Target::file(it, [name])),
            )),
            _ if files.iter().all(|it| path::parent(it) == path::parent(self.from)) => {
                Resolution::Found(Vec::new())
            }
            _ => Resolution::Unknown(DEPENDS_ON_RECEIVER.into()),
        }
    }
}
