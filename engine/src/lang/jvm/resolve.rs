//! From a qualified name to the files that declare it.

use super::package::{Ambiguous, Package};
use super::{IN_PLACE, OWN_PACKAGE, SPLIT_PACKAGE, STATIC, elsewhere};
use crate::lang::reader::is_capitalised;
use crate::lang::{self, Import, Resolution, Target};
use crate::tree::{File, Tree};

/// Android's build generates these in a module's package, and they hold no code of the project's.
const GENERATED_NAMES: [&str; 3] = ["R", "BuildConfig", "databinding"];

/// No real name is longer, and each of its prefixes may be looked up.
pub const MAX_SEGMENTS: usize = 32;

pub fn resolve<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let specifier = import.specifier();
    let segments: Vec<&str> = specifier.split('.').collect();
    if segments.len() > MAX_SEGMENTS {
        return Resolution::External;
    }
    let package = |length: usize| {
        let bytes = segments[..length].iter().map(|name| name.len() + 1).sum::<usize>();
        Package::seen_from(tree, from, &specifier[..bytes.saturating_sub(1)])
    };
    let is_wildcard = specifier.ends_with(".*");
    let types = segments.len().saturating_sub(usize::from(is_wildcard || import.form == STATIC));
    if import.form == OWN_PACKAGE {
        return package(types).used_by(import);
    }
    if import.form == SPLIT_PACKAGE {
        return Resolution::Found(package(types).used_in_other_folders(import));
    }
    // By convention the first capital starts the type, but a package may have one and a type none.
    let first = segments[..types].iter().position(|name| is_capitalised(name));
    let is_function = first.is_none() && !is_wildcard && from.ends_with(".kt");
    let mut is_in_project = false;
    for outer in first.unwrap_or(types.saturating_sub(1)).max(1)..types {
        let package = package(outer);
        let name = segments[outer];
        let mut files = package.files(name);
        if let Ok(files) = &mut files
            && (files.is_empty() || outer + 1 == segments.len())
            && from.ends_with(".kt")
        {
            files.extend(package.files(&[".", name].concat()).unwrap_or_default());
            files.sort_by_key(|file| file.path());
            files.dedup_by_key(|file| file.path());
        }
        let target = |file| match import.form {
            0 if is_wildcard => Target::file(file, members(tree, file, import)),
            _ => Target::file(file, segments[types - 1..].iter().copied()),
        };
        match files {
            Ok(files) if files.is_empty() => {
                is_in_project |= (first.is_some() || is_function) && package.has_files()
            }
            Ok(files) => return Resolution::Found(files.into_iter().map(target).collect()),
            Err(Ambiguous) => return Resolution::Unknown("several modules have that type".into()),
        }
    }
    // Whether the package lacks files, and lies below a folder that would be the project's own.
    let is_missing = |length: usize| {
        let above = (1..length).map(|depth| (depth, package(depth)));
        let nearest = above.take_while(|(_, package)| package.has_folders()).last();
        nearest.is_some_and(|(depth, above)| {
            // A first segment such as `com` is shared with most libraries.
            (above.has_files() || depth > 1 && above.ignores(segments[depth]))
                && !package(length).has_files()
        })
    };
    let doubt = |length: usize, types: &[&str]| {
        let doubt = elsewhere::doubt(tree, package(length).name(), types);
        let doubt = doubt.or_else(|| {
            (import.form != IN_PLACE && is_missing(length)).then_some(
                "the project has no files of that package, which may be ignored or generated",
            )
        });
        doubt.map_or(Resolution::External, |reason| Resolution::Unknown(reason.into()))
    };
    let resolution = match import.form {
        0 if is_wildcard => match (package(types).used_by(import), first) {
            (Resolution::External, Some(outer)) => doubt(outer, &[segments[outer]]),
            (Resolution::External, None) => doubt(types, &Vec::from_iter(import.names())),
            (resolution, _) => resolution,
        },
        form if is_in_project && form != IN_PLACE => Resolution::Unknown(
            "its package has no file for that type, which may be generated".into(),
        ),
        _ => first.map_or(Resolution::External, |outer| doubt(outer, &[segments[outer]])),
    };
    let is_generated = || {
        let holder = segments.iter().position(|name| GENERATED_NAMES.contains(name)).map(package);
        holder.is_some_and(|it| it.has_folders() || it.has_files())
    };
    match resolution {
        Resolution::Unknown(_) if is_generated() => Resolution::Found(Vec::new()),
        resolution => resolution,
    }
}

/// The segments before the outermost type, which by convention has the first capital.
pub fn package_name(import: &Import) -> Option<String> {
    let segments: Vec<&str> = import.specifier().split('.').collect();
    let last_type = segments.len().saturating_sub(1 + usize::from(import.form == STATIC));
    let outer_type = segments.iter().position(|name| is_capitalised(name)).unwrap_or(last_type);
    (outer_type > 0 && import.form != OWN_PACKAGE).then(|| segments[..outer_type].join("."))
}

fn members<'a>(tree: &Tree, file: &File, import: &'a Import) -> Vec<&'a str> {
    let nested = lang::outline(tree, file).symbols.iter().filter(|symbol| symbol.parent.is_some());
    let nested: rustc_hash::FxHashSet<&str> = nested.map(|symbol| &*symbol.name).collect();
    import.names().filter(|name| nested.contains(name)).collect()
}
