//! `reach-in` and `undeclared-dependency`: at most one finding for each import.

use itertools::Itertools;

use super::FileContext;
use crate::graph::{self, Crossing};
use crate::lang::{self, Import, Place, Symbol, SymbolKind};
use crate::path;
use crate::project::Project;
use crate::rules::{self, Cause, ConceptRef, Excuse, Finding, Rule, Severity, coupling};
use crate::spec::Spec;
use crate::surface::{self, Surface};
use crate::tree::{File, Query, Tree, digest_of, unrecorded};

pub const REACH_IN: Rule =
    Rule { name: "reach-in", summary: "An import of a file that is internal to another concept." };

pub const UNDECLARED_DEPENDENCY: Rule = Rule {
    name: "undeclared-dependency",
    summary: "An import of a concept that the importing concept does not declare.",
};

/// A file that imports one of these tells a container which classes to make.
const WIRING_IMPORTS: [&str; 8] = [
    "org.springframework.context.annotation.Bean",
    "org.springframework.context.annotation.Configuration",
    "com.google.inject.AbstractModule",
    "com.google.inject.Provides",
    "com.google.inject.servlet.ServletModule",
    "dagger.Module",
    "jakarta.enterprise.inject.Produces",
    "github.com/google/wire",
];

/// And so does one that takes one of these names from its package, or it says which views serve which URL.
const WIRING_NAMES: [(&str, &str); 4] = [
    ("@nestjs/common", "Module"),
    ("@angular/core", "NgModule"),
    ("django.urls", "path"),
    ("django.urls", "re_path"),
];

pub fn judge(context: &FileContext<'_>) -> Vec<Finding> {
    let findings = context.crossings.iter().filter_map(|it| finding(context.project, it));
    findings.dedup_by(are_for_variants).collect()
}

/// Whether one import leads to two forms of one file, such as `fee.ios.js` and `fee.android.js`.
fn are_for_variants(one: &Finding, other: &Finding) -> bool {
    fn base(finding: &Finding) -> Option<(&str, &str)> {
        let (folder, name) = path::split(finding.target.as_deref()?);
        Some((folder, name.split_once('.')?.0))
    }
    (one.span, one.rule, one.severity, &one.names)
        == (other.span, other.rule, other.severity, &other.names)
        && base(one).is_some()
        && base(one) == base(other)
}

pub fn finding<'a>(project: &'a Project, crossing: &Crossing<'a>) -> Option<Finding> {
    let Crossing { file, import, span, from, to, place, .. } = *crossing;
    if to.problem.is_some() || from.is_some_and(|from| to.surrounds(from)) {
        return None;
    }
    let is_undeclared = from.is_some() && rules::permission(project, file, to).is_none();
    let (internal_names, files) = outside_stated_surface(project, crossing).unzip();
    let (rule, severity, cause) = if let Some(files) = files {
        (REACH_IN, Severity::Critical, Cause::Internal { is_undeclared, files })
    } else if is_undeclared && rules::ban(project, file, to).is_some() {
        (rules::project::FORBIDDEN_IMPORT, Severity::High, Cause::Banned)
    } else if is_undeclared {
        (UNDECLARED_DEPENDENCY, Severity::High, Cause::Undeclared)
    } else if takes_behaviour_past_inferred_surface(project, crossing) {
        (REACH_IN, Severity::Medium, Cause::OutsideInferredSurface)
    } else {
        return None;
    };
    let (tree, names) = (&project.tree, internal_names.as_ref().unwrap_or(&crossing.names));
    let importer = unrecorded(|| tree.file(file))?;
    let members_of = |name: &&str| unrecorded(|| lang::members_used(tree, importer, name));
    let members = Vec::from_iter(names.iter().unique().flat_map(members_of).cloned());
    let is_wiring = rule == REACH_IN
        && (only_wires(tree, importer, &members) || from.is_none() && is_settings(tree, importer))
        && rules::ban(project, file, to).is_none();
    // Wiring may reach in, but it needs the dependency as much as an import of a public file does.
    let (rule, severity, cause) = if is_wiring && is_undeclared {
        (UNDECLARED_DEPENDENCY, Severity::High, Cause::Undeclared)
    } else {
        (rule, severity, cause)
    };
    let excuse = if crossing.is_type_only(tree) {
        Some(Excuse::TypesOnly)
    } else {
        coupling::excuse_of(project, crossing)
            .or((is_wiring && !is_undeclared).then_some(Excuse::Wiring))
    };
    let finding = Finding {
        members,
        from: from.map(ConceptRef::from),
        names: names.iter().unique().map(|name| name.to_string()).collect(),
        fingerprint: import.digest(),
        ..Finding::new(rule, severity, file, span, cause)
    };
    Some(finding.about(Some(to), place.path()).excused_by(excuse))
}

/// Whether the file sets up a container, or does no more than hand a class on as `Type.class`.
fn only_wires(tree: &Tree, file: &File, members: &[String]) -> bool {
    let sets_up = |import: &Import| {
        WIRING_IMPORTS.contains(&import.specifier())
            || import.names().any(|name| WIRING_NAMES.contains(&(import.specifier(), name)))
    };
    matches!(members, [only] if only.ends_with(".class"))
        || unrecorded(|| lang::imports(tree, file)).list.iter().any(sets_up)
}

/// A PHP or Ruby application registers its classes in such files, which declare nothing.
fn is_settings(tree: &Tree, file: &File) -> bool {
    path::parts(path::parent(file.path())).any(|folder| folder == "config")
        && matches!(path::extension(file.path()), "php" | "rb")
        && unrecorded(|| lang::outline(tree, file)).symbols.is_empty()
}

/// The internal names that the import takes and, in a package that is public in part, their files.
/// It is `None` if the import stays on the surface, or the concept states none.
fn outside_stated_surface<'a>(
    project: &'a Project,
    crossing: &Crossing<'a>,
) -> Option<(Vec<&'a str>, Vec<String>)> {
    // The file that passes a name on is judged for where it takes it from.
    if crossing.through.is_some() {
        return None;
    }
    let (public, internal) = public_and_internal(&project.tree, crossing)?;
    if internal.is_empty() || public.is_empty() {
        return (!internal.is_empty()).then(|| (crossing.names.clone(), Vec::new()));
    }
    // A package may be public in part, and then the names that are used decide.
    let home_among = |files: &[&'a File], name: &str| {
        let defines = |file: &&File| {
            graph::trace(&project.tree, Place::File(file), name).definition().is_some()
        };
        files.iter().copied().find(defines)
    };
    let not_public = crossing.names.iter().filter(|name| home_among(&public, name).is_none());
    let (names, files): (Vec<&str>, Vec<&str>) =
        not_public.filter_map(|name| Some((*name, home_among(&internal, name)?.path()))).unzip();
    let files = files.into_iter().unique().map(String::from).collect();
    (!names.is_empty()).then_some((names, files))
}

/// As Go's dot import does. The names that are used would decide, and they are not known.
pub fn takes_all_of_mixed_package(project: &Project, crossing: &Crossing<'_>) -> bool {
    crossing.names.contains(&Import::ANY_NAME)
        && public_and_internal(&project.tree, crossing)
            .is_some_and(|(public, internal)| !public.is_empty() && !internal.is_empty())
}

/// Whether a package has public files, and whether it has internal ones. A new file seldom changes that.
static HAS_EACH_KIND: Query = Query {
    name: "public and internal files",
    ask: |tree, spec, folder| {
        let found = tree.file(spec).zip(tree.dir(folder));
        let kinds =
            found.map(|(spec, dir)| by_surface(tree, Spec::of(tree, spec), Place::Folder(dir)));
        digest_of(kinds.map(|(public, internal)| (public.is_empty(), internal.is_empty())))
    },
};

type Files<'a> = Vec<&'a File>;

/// The files that the import draws on, if their concept states a surface. Where either list is
/// empty, only that may be relied on.
fn public_and_internal<'a>(tree: &Tree, crossing: &Crossing<'a>) -> Option<(Files<'a>, Files<'a>)> {
    let Crossing { to, place, .. } = *crossing;
    to.public_files.as_ref()?;
    if let Place::Folder(dir) = place {
        tree.depend_on(&HAS_EACH_KIND, &to.path, dir.path());
        let (public, internal) = unrecorded(|| by_surface(tree, to, place));
        if public.is_empty() || internal.is_empty() {
            return Some((public, internal));
        }
    }
    Some(by_surface(tree, to, place))
}

fn by_surface<'a>(tree: &Tree, spec: &Spec, place: Place<'a>) -> (Files<'a>, Files<'a>) {
    graph::files_of(place).into_iter().partition(|file| surface::is_listed(tree, spec, file))
}

fn takes_behaviour_past_inferred_surface(project: &Project, crossing: &Crossing<'_>) -> bool {
    let (to, Place::File(file)) = (crossing.to, crossing.place) else { return false };
    if to.public_files.is_some()
        || to.actions.is_empty()
        || crossing.through.is_some()
        || crossing.import.is_type_only
    {
        return false;
    }
    let behaves = |symbol: &Symbol| {
        matches!(symbol.kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::Class)
    };
    // A static import names a class and takes only one of its members.
    let member_of = |class: &str| {
        let mut symbols = lang::outline(&project.tree, file).symbols.iter();
        symbols.find(|symbol| {
            symbol.parent.as_deref() == Some(class) && crossing.names.contains(&&*symbol.name)
        })
    };
    let takes_behaviour = |name: &&str| match *name {
        Import::ANY_NAME => lang::outline(&project.tree, file)
            .symbols
            .iter()
            .any(|symbol| symbol.is_public && symbol.parent.is_none() && behaves(symbol)),
        name => graph::trace(&project.tree, crossing.place, name)
            .definition()
            .is_some_and(|(_, symbol)| behaves(symbol) && member_of(name).is_none_or(behaves)),
    };
    !Surface::of(project, to).holds(project, to, file) && crossing.names.iter().any(takes_behaviour)
}
