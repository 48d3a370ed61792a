//! Whether a top-level module may come from a distribution that the project installs. Only the
//! installed files could say for certain, so this goes by the names.

use std::collections::HashSet;
use std::sync::Arc;

use toml::Value;

use super::manifest::distribution_as_written;
use crate::tree::{Dir, File, Query, Tree, TreeSlot, unrecorded};
use crate::{path, text};

/// These also name what is installed only as another distribution's requirement.
pub const LOCK_FILES: [&str; 4] = ["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"];

const OTHER_LISTS: [&str; 5] =
    ["setup.py", "setup.cfg", "Pipfile", "Pipfile.lock", "environment.yml"];

/// These come with an interpreter, a new environment or a type checker.
const ALWAYS_THERE: [&str; 6] =
    ["__main__", "_typeshed", "pip", "pkg_resources", "setuptools", "typing_extensions"];

/// Well-known distributions, folded, with a module whose name is no part of theirs.
const UNLIKE_NAMES: [(&str, &str); 24] = [
    ("beautifulsoup4", "bs4"),
    ("biopython", "bio"),
    ("boto3", "botocore"),
    ("celery", "kombu"),
    ("django", "asgiref"),
    ("djangooauthtoolkit", "oauth2provider"),
    ("dnspython", "dns"),
    ("drfnestedrouters", "restframeworknested"),
    ("fastapi", "pydantic"),
    ("fastapi", "starlette"),
    ("flask", "jinja2"),
    ("flask", "werkzeug"),
    ("gitpython", "git"),
    ("googleapipythonclient", "googleapiclient"),
    ("grpcio", "grpc"),
    ("mysqlclient", "mysqldb"),
    ("opencv", "cv2"),
    ("pillow", "pil"),
    ("protobuf", "google"),
    ("pycryptodome", "crypto"),
    ("pymongo", "bson"),
    ("pymupdf", "fitz"),
    ("scikitimage", "skimage"),
    ("scikitlearn", "sklearn"),
];

/// A distribution's name is cut into at most this many words.
const MAX_WORDS: usize = 6;

/// It is `None` for a folder that lists no requirements.
type Modules = Option<Arc<HashSet<String>>>;

static LISTED: Query = Query {
    name: "python installed module",
    ask: |tree, folder, name| modules(tree, folder).map_or(2, |it| it.contains(name).into()),
};

pub fn is_listed(tree: &Tree, from: &str, module: &str) -> bool {
    static PROJECTS: TreeSlot<String, Arc<[String]>> = TreeSlot::new();
    let projects = PROJECTS.get(tree, path::parent(from), || {
        let folders = tree.dirs_above(from).map(Dir::path);
        let has_list = |folder: &&str| {
            tree.depend_on(&LISTED, folder, "");
            unrecorded(|| modules(tree, folder)).is_some()
        };
        folders.filter(has_list).map(String::from).collect()
    });
    let name = comparable(module);
    let lists = |folder: &String| {
        tree.depend_on(&LISTED, folder, &name);
        unrecorded(|| modules(tree, folder)).is_some_and(|it| it.contains(&name))
    };
    projects.is_empty() || ALWAYS_THERE.contains(&module) || projects.iter().any(lists)
}

/// `django-filter` installs `django_filters`, and `attrs` installs `attr`.
fn comparable(name: &str) -> String {
    text::fold(name).trim_end_matches(|c: char| c == 's' || c.is_ascii_digit()).into()
}

fn modules(tree: &Tree, folder: &str) -> Modules {
    static MODULES: TreeSlot<String, Modules> = TreeSlot::new();
    MODULES.get(tree, folder, || {
        let dir = tree.dir(folder)?;
        let beside = dir.files().filter(|file| is_list(file.name()));
        let below = dir.dir("requirements").into_iter().flat_map(Dir::files);
        let below = below.filter(|file| matches!(path::extension(file.name()), "txt" | "in"));
        let lists = beside.chain(below).filter_map(|file| distributions(tree, file));
        let all = lists.reduce(|all, more| [all, more].concat())?;
        Some(Arc::new(all.iter().flat_map(|name| likely_modules(name)).collect()))
    })
}

fn is_list(name: &str) -> bool {
    name == "pyproject.toml"
        || LOCK_FILES.contains(&name)
        || OTHER_LISTS.contains(&name)
        || matches!(path::extension(name), "txt" | "in") && name.contains("requirements")
}

/// It is `None` if the file says nothing of requirements.
fn distributions(tree: &Tree, file: &File) -> Option<Vec<String>> {
    let text = tree.manifest(file.path()).ok()?;
    let requirements: Vec<&str> = match file.name() {
        "pyproject.toml" => {
            let document = Value::Table(text.parse().ok()?);
            let mut found = Vec::new();
            collect(&document, false, &mut found);
            let is_stated = text.contains("dependenc") || document.get("project").is_some();
            return is_stated.then_some(found);
        }
        "setup.py" | "setup.cfg" if !text.contains("install_requires") => return None,
        name if LOCK_FILES.contains(&name) => {
            text.lines().filter_map(|line| line.strip_prefix("name = \"")).collect()
        }
        _ => {
            let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            lines.flat_map(|line| line.split([' ', '\t', '"', '\'', '=', '/'])).collect()
        }
    };
    Some(requirements.into_iter().map(|it| distribution_as_written(it).into()).collect())
}

/// Each tool has its own table for requirements, and all of them are named alike.
fn collect(value: &Value, is_within: bool, found: &mut Vec<String>) {
    match value {
        Value::String(text) if is_within => found.push(distribution_as_written(text).into()),
        Value::Array(items) => items.iter().for_each(|item| collect(item, is_within, found)),
        Value::Table(table) => {
            for (key, value) in table {
                found.extend(is_within.then(|| key.clone()));
                collect(value, is_within || key.contains("dependenc") || key == "requires", found);
            }
        }
        _ => {}
    }
}

/// Each run of words in the name, also without a prefix as in `PyYAML` and `djangorestframework`.
fn likely_modules(distribution: &str) -> Vec<String> {
    let words = Vec::from_iter(distribution.splitn(MAX_WORDS, ['-', '_', '.']).map(text::fold));
    let runs = (1..=words.len()).flat_map(|length| words.windows(length).map(<[_]>::concat));
    let mut modules = Vec::new();
    for run in runs {
        let unlike = UNLIKE_NAMES.iter().filter(|(name, _)| *name == run).map(|(_, it)| *it);
        let shortened = ["py", "python", "django"].map(|prefix| run.strip_prefix(prefix));
        modules
            .extend(shortened.into_iter().flatten().chain(unlike).chain([&*run]).map(comparable));
    }
    modules.retain(|name| !name.is_empty());
    modules
}
