//! Config files as data, whatever their format.

mod script;

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Deref;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use yaml_rust2::{Yaml, YamlLoader};

use crate::lang::Problem;
use crate::project::Project;
use crate::tree::{Dir, File, MAX_MANIFEST_BYTES, Tree};
use crate::{lang, path};
pub use script::{ARGUMENTS, COMPUTED};

pub struct Configs<'p> {
    pub tree: &'p Tree,
    /// Where configs are looked for, parents first.
    pub folders: Vec<&'p Dir>,
    parsed: RefCell<HashMap<&'p str, Result<Value, String>>>,
}

impl<'p> Configs<'p> {
    pub fn of(project: &'p Project) -> Configs<'p> {
        let folders = crate::init::folders(project).collect();
        Configs { tree: &project.tree, folders, parsed: RefCell::default() }
    }

    /// In each folder, the first file with one of `names` that `is_wanted`.
    pub fn find(&self, names: &[&str], is_wanted: impl Fn(&File) -> bool) -> Vec<&'p File> {
        self.find_in(self.folders.iter().copied(), names, is_wanted)
    }

    pub fn find_in(
        &self,
        folders: impl Iterator<Item = &'p Dir>,
        names: &[&str],
        is_wanted: impl Fn(&File) -> bool,
    ) -> Vec<&'p File> {
        let first = |dir: &'p Dir| {
            names.iter().filter_map(|name| self.tree.file_in(dir, name)).find(|it| is_wanted(it))
        };
        folders.filter_map(first).collect()
    }

    /// A file that many tools share is another checker's config only if it has that one's key.
    pub fn mentions(&self, file: &File, word: &str) -> bool {
        self.text(file).is_ok_and(|text| text.contains(word))
    }

    pub fn text(&self, file: &File) -> Result<String, String> {
        self.tree.read(file, MAX_MANIFEST_BYTES).map_err(|cause| format!("{} {cause}", file.path()))
    }

    pub fn data(&self, file: &'p File) -> Result<Value, String> {
        if let Some(known) = self.parsed.borrow().get(file.path()) {
            return known.clone();
        }
        // This is what a script gets that imports itself.
        self.parsed.borrow_mut().insert(file.path(), Ok(script::computed(file.path(), 1)));
        let data = self.text(file).and_then(|text| self.parse(file, &text));
        self.parsed.borrow_mut().insert(file.path(), data.clone());
        data
    }

    pub fn was_read(&self, file: &File) -> bool {
        self.parsed.borrow().contains_key(file.path())
    }

    /// The file that `specifier` names from the one at `from`, if that is a relative path.
    pub fn relative(&self, from: &str, specifier: &str) -> Option<&'p File> {
        let folder = if specifier.starts_with('/') { "" } else { path::parent(from) };
        let base = specifier.starts_with(['.', '/']).then(|| path::join(folder, specifier))?;
        let endings = ["", ".js", ".cjs", ".mjs", ".ts", ".json", "/index.js"];
        endings.iter().find_map(|ending| self.tree.file(&[&base, *ending].concat()))
    }

    fn parse(&self, file: &File, text: &str) -> Result<Value, String> {
        let (path, name) = (file.path(), file.name());
        let failed = |cause: &dyn std::fmt::Display| format!("{path} does not parse: {cause}");
        let located = |it: Problem| format!("{path}:{} {}", it.line, it.reason);
        let json = || jsonc_parser::parse_to_serde_value(text, &Default::default());
        match path::extension(name.trim_end_matches(".dist")) {
            "toml" => toml::from_str(text).map_err(|it| located(Problem::in_toml(text, &it))),
            "cfg" | "importlinter" | "ini" => ini(text).map_err(|it| failed(&it)),
            "yaml" | "yml" => yaml(text).map_err(|it| failed(&it)),
            "eslintrc" if !text.trim_start().starts_with(['{', '/']) => {
                yaml(text).map_err(|it| failed(&it))
            }
            _ if lang::is_source(name) => script::exported(self, path, text).map_err(located),
            _ => json().map_err(|it| failed(&it)),
        }
    }
}

/// As Python reads it. A value of several lines is a list.
fn ini(text: &str) -> Result<Value, String> {
    let mut reader = configparser::ini::Ini::new_cs();
    reader.set_multiline(true);
    reader.set_inline_comment_symbols(Some(&[]));
    let mut sections = Map::new();
    for (section, entries) in reader.read(text.into())? {
        let mut table = Map::new();
        for (key, value) in entries {
            let value = value.ok_or_else(|| format!("`{key}` is no `key = value`"))?;
            let lines = value.lines().filter(|line| !line.is_empty());
            let value = if value.contains('\n') { lines.collect() } else { value.into() };
            table.insert(key.to_lowercase(), value);
        }
        sections.insert(section, table.into());
    }
    Ok(sections.into())
}

fn yaml(text: &str) -> Result<Value, yaml_rust2::ScanError> {
    fn convert(yaml: &Yaml) -> Value {
        match yaml {
            Yaml::String(text) | Yaml::Real(text) => text.as_str().into(),
            Yaml::Integer(number) => (*number).into(),
            Yaml::Boolean(truth) => (*truth).into(),
            Yaml::Array(items) => items.iter().map(convert).collect(),
            Yaml::Hash(entries) => {
                let mut map = Map::new();
                for (key, value) in entries {
                    match (convert(key), convert(value)) {
                        (key, Value::Object(base)) if key == "<<" => {
                            map = base.into_iter().chain(map).collect();
                        }
                        (Value::String(key), value) => _ = map.insert(key, value),
                        (key, value) => _ = map.insert(key.to_string(), value),
                    }
                }
                map.into()
            }
            Yaml::Alias(_) | Yaml::Null | Yaml::BadValue => Value::Null,
        }
    }
    Ok(YamlLoader::load_from_str(text)?.first().map(convert).unwrap_or_default())
}

/// One part of a config in the form that its checker documents. An error reads as a clause.
pub fn shaped<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    match script::first_computed(value) {
        Some(place) => Err(computed_at(place)),
        None => T::deserialize(value).map_err(|cause| format!("it is malformed: {cause}")),
    }
}

/// The same for a whole file, which then does not parse.
pub fn shaped_file<T: DeserializeOwned>(file: &File, value: &Value) -> Result<T, String> {
    T::deserialize(value).map_err(|cause| format!("{} does not parse: {cause}", file.path()))
}

pub fn computed_at(place: &str) -> String {
    format!("a program computes it at {place}")
}

/// The items of a list, or a lone value as one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}

/// A list of strings, for which one string does too.
#[derive(Default, Clone, Deserialize)]
#[serde(try_from = "Value")]
pub struct Strings(Vec<String>);

impl TryFrom<Value> for Strings {
    type Error = String;

    fn try_from(value: Value) -> Result<Strings, String> {
        let text = |it: &Value| it.as_str().map(String::from).ok_or(format!("{it} is no string"));
        items(&value).iter().map(text).collect::<Result<_, _>>().map(Strings)
    }
}

impl Deref for Strings {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}
