//! What one of depguard's lists denies.
//!
//! An entry is the start of an import's path, or all of it if it ends in `$`.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use crate::init::new_rule::{below, literal, negated};
use crate::init::peers::config::{self, Strings};
use crate::lang::PACKAGE_PREFIX;
use crate::{path, text};

pub const STANDARD: &str = "$gostd";

/// The first parts of the standard library's paths.
const STANDARD_ROOTS: &str = "archive,bufio,builtin,bytes,cmp,compress,container,context,crypto,\
    database,debug,embed,encoding,errors,expvar,flag,fmt,go,hash,html,image,index,io,iter,log,maps,\
    math,mime,net,os,path,plugin,reflect,regexp,runtime,slices,sort,strconv,strings,structs,sync,\
    syscall,testing,text,time,unicode,unique,unsafe,weak";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct List {
    #[serde(rename = "list-mode", alias = "listMode")]
    mode: String,
    pub files: Strings,
    allow: Strings,
    /// A list of `pkg` and `desc` in golangci-lint, and a map in depguard's own file.
    deny: Value,
}

impl List {
    /// Each entry with its reason.
    fn denied(&self) -> Vec<(&str, &str)> {
        fn text(value: &Value) -> &str {
            value.as_str().unwrap_or_default()
        }
        match &self.deny {
            Value::Object(map) => map.iter().map(|(name, why)| (&**name, text(why))).collect(),
            other => config::items(other)
                .iter()
                .map(|it| (text(&it["pkg"]), text(&it["desc"])))
                .collect(),
        }
    }

    /// Each list of patterns that is denied, with the reason.
    pub fn denials(&self, modules: &Modules<'_>) -> Vec<(Vec<String>, String)> {
        let (mode, mut denials) = (self.mode.to_lowercase(), Vec::new());
        let allowed = Vec::from_iter(self.allow.iter().map(String::as_str));
        if mode == "strict" || mode != "lax" && !allowed.is_empty() {
            let why = match text::list(&allowed, 8) {
                none if none.is_empty() => "Nothing may be imported here.".into(),
                some => format!("Only {some} may be imported here."),
            };
            let lists = modules.without(modules.everything(), &allowed);
            denials.extend(lists.into_iter().map(|it| (it, why.clone())));
        }
        for (entry, why) in self.denied() {
            // In the two newer modes, the longer of the two entries decides.
            let is_longer = |it: &&str| matches!(&*mode, "strict" | "lax") && holds(entry, it);
            let spared = Vec::from_iter(allowed.iter().copied().filter(is_longer));
            let mut patterns = modules.patterns(entry);
            patterns.extend(modules.below_exact(entry).map(negated));
            denials
                .extend(modules.without(patterns, &spared).into_iter().map(|it| (it, why.into())));
        }
        denials
    }

    /// The pairs of entries under one key of which the second lies in the first.
    pub fn nested_entries(&self) -> Vec<(&str, &str)> {
        let denied = Vec::from_iter(self.denied().into_iter().map(|it| it.0));
        let allowed = Vec::from_iter(self.allow.iter().map(String::as_str));
        let pairs =
            [allowed, denied].into_iter().flat_map(|all| itertools::iproduct!(all.clone(), all));
        pairs.filter(|(outer, inner)| holds(outer, inner)).unique_by(|it| it.0).collect()
    }
}

/// Whether `inner` is longer than `outer` and matches only what that does.
fn holds(outer: &str, inner: &str) -> bool {
    match outer {
        STANDARD => {
            let root = inner.split_once(['/', '$']).map(|it| it.0);
            STANDARD_ROOTS.split(',').any(|it| Some(it) == root)
        }
        _ => {
            inner != outer && inner.starts_with(outer) && (!is_word(outer) || !inner.contains('.'))
        }
    }
}

/// depguard matches no path that has a dot against such an entry.
fn is_word(entry: &str) -> bool {
    !entry.contains(['.', '/'])
}

fn package(name: &str) -> String {
    [PACKAGE_PREFIX, name].concat()
}

/// The path of each module of the project, with its folder.
pub struct Modules<'t>(pub BTreeMap<String, &'t str>);

impl Modules<'_> {
    fn everything(&self) -> Vec<String> {
        let own = self.0.values().map(|it| literal(it));
        [package("*")].into_iter().chain(self.patterns(STANDARD)).chain(own).collect()
    }

    /// Lists that together cover `denied` without the `spared` entries. None has to bring back what
    /// it takes out, so their meaning does not hang on which pattern is the more specific.
    fn without(&self, mut denied: Vec<String>, spared: &[&str]) -> Vec<Vec<String>> {
        let is_below = |exact: &str, entry: &str| {
            let name = exact.strip_suffix('$');
            name.and_then(|it| entry.strip_prefix(it)).is_some_and(|rest| rest.starts_with('/'))
        };
        let is_outermost = |entry: &&&str| {
            let is_apart = |it: &str| self.below_exact(it).is_some() && is_below(it, entry);
            !spared.iter().any(|other| holds(other, entry) || is_apart(other))
        };
        let (mut lists, mut taken_out) = (Vec::new(), Vec::new());
        for entry in spared.iter().unique().filter(is_outermost) {
            taken_out.extend(self.patterns(entry));
            let inner = Vec::from_iter(spared.iter().copied().filter(|it| is_below(entry, it)));
            lists.extend(
                self.below_exact(entry).into_iter().flat_map(|it| self.without(vec![it], &inner)),
            );
        }
        let whole = Vec::from_iter(denied.extract_if(.., |it| taken_out.contains(it)));
        if denied.iter().any(|it| !it.starts_with('!')) {
            denied.extend(taken_out.iter().filter(|it| !whole.contains(it)).map(negated));
            lists.insert(0, denied);
        }
        lists
    }

    /// The folder of the module that has the package, and the way from there.
    fn own<'e>(&self, name: &'e str) -> Option<(&str, &'e str)> {
        let mut modules = self.0.iter().rev();
        modules.find_map(|(module, folder)| match name.strip_prefix(module)? {
            rest if rest.is_empty() || rest.starts_with('/') => Some((*folder, rest)),
            _ => None,
        })
    }

    /// A pattern for an outside package also covers those below it, which an entry with `$` does not.
    fn below_exact(&self, entry: &str) -> Option<String> {
        let name = entry.strip_suffix('$').filter(|it| self.own(it).is_none())?;
        Some(package(&format!("{name}/*")))
    }

    fn patterns(&self, entry: &str) -> Vec<String> {
        if entry == STANDARD {
            return vec![package(&format!("{{{STANDARD_ROOTS}}}"))];
        }
        let (name, is_exact) = (entry.trim_end_matches('$'), entry.ends_with('$'));
        let open = [name.trim_end_matches('*'), "*"].concat();
        let within = self.0.iter().filter(|(module, _)| module.starts_with(name));
        let modules = within.map(|(_, folder)| literal(folder));
        let roots = STANDARD_ROOTS.split(',').filter(|root| root.starts_with(name));
        match self.own(name) {
            Some((folder, rest)) if is_exact => {
                vec![below(&path::join(folder, rest.trim_start_matches('/')), "*.go")]
            }
            None if is_exact => vec![package(name)],
            // The path of another module may go on from that of this one.
            Some((_, "")) => modules.chain([package(&format!("{name}?*"))]).collect(),
            Some((folder, rest)) => {
                vec![below(folder, &format!("{}*/", rest[1..].trim_end_matches('*')))]
            }
            None if is_word(name) && roots.clone().next().is_some() => roots.map(package).collect(),
            None => [package(&open)].into_iter().chain(modules).collect(),
        }
    }
}
