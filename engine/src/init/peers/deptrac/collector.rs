//! Which classes a collector takes, and the patterns that say the same.

use serde_json::Value;

use super::classes::{Class, Classes, undelimited};
use super::settings::{ROOT, Settings};
use crate::init::new_rule::below;
use crate::init::peers::config;
use crate::init::peers::paths::{self, Expression, Regex};
use crate::path;

/// A chain of collectors that is longer than this is a loop of layers.
const MAX_DEPTH: usize = 8;

pub enum Collector {
    Path(Regex),
    Glob(String),
    /// With the one kind of class that it takes, if it has one.
    Name(Regex, Option<String>),
    /// Those that must hold, and those that must not.
    All([Vec<Collector>; 2]),
    Any(Vec<Collector>),
}

const ANY_CASE: &str = "(?i)";

impl Collector {
    /// An error reads as a clause.
    pub fn of(written: &Value, settings: &Settings, depth: usize) -> Result<Collector, String> {
        let all_of = |list: Vec<&Value>| -> Result<Vec<Collector>, String> {
            list.into_iter().map(|it| Collector::of(it, settings, depth + 1)).collect()
        };
        let value = ["value", "regex", "layer"].iter().find_map(|key| written[key].as_str());
        let in_any_case = |source: &str| paths::matcher(&[ANY_CASE, source].concat());
        Ok(match (written["type"].as_str().unwrap_or_default(), value) {
            _ if depth > MAX_DEPTH => return Err("layers are made of each other".into()),
            ("directory", Some(value)) => Collector::Path(in_any_case(value)?),
            ("glob", Some(value)) => Collector::Glob(settings.place(value)),
            ("classLike" | "className", Some(value)) => Collector::Name(in_any_case(value)?, None),
            (kind @ ("class" | "interface" | "trait"), Some(value)) => {
                Collector::Name(in_any_case(value)?, Some(kind.into()))
            }
            ("classNameRegex", Some(value)) => match undelimited(value) {
                Some((source, true)) => Collector::Name(in_any_case(source)?, None),
                other => Collector::Name(paths::matcher(other.map_or(value, |it| it.0))?, None),
            },
            ("bool", _) => {
                let [must, must_not] = ["must", "must_not"]
                    .map(|key| all_of(config::items(&written[key]).iter().collect()));
                Collector::All([must?, must_not?])
            }
            ("layer", Some(name)) => {
                let layer = settings.layers().into_iter().find(|it| it.0 == name);
                Collector::Any(all_of(layer.ok_or(format!("there is no layer {name}"))?.1)?)
            }
            (other, _) => {
                return Err(format!("a `{other}` collector does not go by a path or a name"));
            }
        })
    }

    pub fn holds(&self, class: &Class) -> bool {
        let mut file = class.file.iter();
        match self {
            Collector::Path(regex) => file.any(|it| regex.is_match([ROOT, it].concat().as_bytes())),
            Collector::Glob(glob) => file.any(|it| fast_glob::glob_match(glob, it)),
            Collector::Name(regex, kind) => {
                regex.is_match(class.name.as_bytes()) && kind.iter().all(|it| *it == class.kind)
            }
            Collector::All([must, must_not]) => {
                must.iter().all(|it| it.holds(class)) && !must_not.iter().any(|it| it.holds(class))
            }
            Collector::Any(all) => all.iter().any(|it| it.holds(class)),
        }
    }

    /// Patterns that follow its own wording, and so hold for later files too. It is `None` if there
    /// are none that cover just its classes among those that Deptrac reads.
    pub fn patterns(&self, classes: &Classes<'_>, settings: &Settings) -> Option<Vec<String>> {
        let folders = settings.folders();
        let in_folders = |globs: Vec<String>| {
            Vec::from_iter(itertools::iproduct!(&folders, &globs).map(|(a, b)| below(a, b)))
        };
        let candidates = match self {
            Collector::Glob(glob) => vec![vec![paths::of_glob("", glob)]],
            Collector::Path(regex) => {
                let source = source_of(regex);
                let start = source
                    .trim_start_matches(ROOT)
                    .trim_start_matches("./")
                    .trim_start_matches('/');
                let from_top = globs(start, true).into_iter().filter(|it| !it.starts_with('*'));
                let from_top = from_top.map(|it| below(&settings.top, &it)).collect();
                vec![from_top, in_folders(globs(&source.replacen('/', "(?:^|/)", 1), false))]
            }
            Collector::Name(regex, _) => {
                let source = with_slashes(regex).replace('$', r"\.php$");
                let in_root = |(glob, (namespace, folder)): (String, &(String, &str))| {
                    Some(paths::of_glob(folder, path::inside(&glob, namespace)?))
                };
                let rooted = itertools::iproduct!(globs(&source, true), &classes.roots);
                let anywhere = globs(&source.replacen('/', "(?:^|/)", 1), false);
                vec![rooted.filter_map(in_root).collect(), in_folders(anywhere)]
            }
            Collector::Any(all) => {
                let lists: Option<Vec<_>> =
                    all.iter().map(|it| it.patterns(classes, settings)).collect();
                vec![lists?.concat()]
            }
            Collector::All(_) => Vec::new(),
        };
        let read =
            classes.by_place.values().filter_map(|it| Some((it.file.as_deref()?, self.holds(it))));
        let read = Vec::from_iter(read);
        let has_member = |pattern: &String| {
            let covers = paths::covering(std::slice::from_ref(pattern));
            read.iter().any(|(file, is_member)| *is_member && covers(file))
        };
        let lists =
            candidates.into_iter().map(|it| Vec::from_iter(it.into_iter().filter(has_member)));
        let mut lists = lists.into_iter();
        lists.find(|list| {
            let covers = paths::covering(list);
            read.iter().all(|(file, is_member)| covers(file) == *is_member)
        })
    }

    /// The outside classes that its own wording names, with slashes.
    pub fn outside_names(&self, classes: &Classes<'_>) -> Vec<String> {
        match self {
            Collector::Name(regex, None) => {
                let name = |glob: String| {
                    let start =
                        Some(glob.trim_end_matches(['*', '/'])).filter(|it| !it.is_empty())?;
                    let inner =
                        classes.outside_in(start).filter(|_| !start.contains(['*', '{', '?']))?;
                    Some(if self.holds(&Class::outside(&inner)) { inner } else { start.into() })
                };
                let expression = Expression::plain(&format!("^(?:{})", with_slashes(regex)));
                expression.iter().flat_map(Expression::globs).filter_map(name).collect()
            }
            Collector::All([all, _]) | Collector::Any(all) => {
                all.iter().flat_map(|it| it.outside_names(classes)).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn source_of(regex: &Regex) -> &str {
    regex.as_str().trim_start_matches(ANY_CASE)
}

fn with_slashes(regex: &Regex) -> String {
    source_of(regex).replace(r"\\", "/")
}

/// They are only a guess, which the caller holds against the files.
fn globs(source: &str, is_anchored: bool) -> Vec<String> {
    let source = if is_anchored { format!("^(?:{source})") } else { source.into() };
    let patterns = Expression::plain(&source).into_iter().flat_map(|it| it.patterns(""));
    patterns.filter(|it| !it.starts_with('!')).collect()
}
