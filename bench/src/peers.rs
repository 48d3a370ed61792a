//! Other checkers, each given the same boundaries as far as it can state them.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use crate::Bench;
use crate::trees::{Boundary, Generated, Language, PHP, PLANTED, RUBY, cached, fetch};

type Configuration = (&'static str, fn(&[Boundary]) -> String);

pub struct Peer {
    /// With its cache switched off, if it has one.
    pub command: &'static str,
    /// What `bench/fetch` installs it with.
    set: &'static str,
    exit_code: i32,
    pub configuration: Option<Configuration>,
}

pub const IMPORT_LINTER: Peer = Peer {
    command: "lint-imports --no-cache",
    set: "python-peers",
    exit_code: 1,
    configuration: Some((".importlinter", import_linter)),
};

pub const TACH: Peer =
    Peer { command: "tach check", configuration: Some(("tach.toml", tach)), ..IMPORT_LINTER };

/// It has no rules, and only lists the imports.
pub const RUFF: Peer = Peer {
    command: "ruff analyze graph --isolated .",
    exit_code: 0,
    configuration: None,
    ..IMPORT_LINTER
};

pub const FALLOW: Peer = Peer {
    command: "fallow architecture --boundaries --quiet --no-cache",
    set: "node-peers",
    exit_code: 1,
    configuration: Some((".fallowrc.json", fallow)),
};

pub const REV_DEP: Peer = Peer {
    command: "rev-dep config run",
    configuration: Some(("rev-dep.config.json", rev_dep)),
    ..FALLOW
};

/// Its exit code is the number of errors, so its rules are warnings.
pub const DEPENDENCY_CRUISER: Peer = Peer {
    command: "depcruise src --no-cache",
    set: "dependency-cruiser",
    exit_code: 0,
    configuration: None,
};

/// Its default parser takes constants from the names of files, which the generated tree does not follow.
const PKS: Peer = Peer {
    command: "pks --no-cache --experimental-parser check",
    set: "pks",
    exit_code: 1,
    configuration: None,
};

const MAGO: Peer = Peer { command: "mago guard --perimeter", set: "mago", ..PKS };

/// The path and text of each file that gives a peer the boundaries of a generated tree.
type Files = fn(Generated) -> Vec<(String, String)>;

pub const ON_GENERATED: [(&Language, Peer, Files); 2] = [(&RUBY, PKS, pks), (&PHP, MAGO, mago)];

impl Peer {
    pub fn configuration_file(&self) -> &'static str {
        self.configuration.map_or(".dependency-cruiser.json", |(file, _)| file)
    }

    pub fn name(&self) -> &'static str {
        self.command.split(' ').next().unwrap_or_default()
    }

    /// One round, which must name the planted file.
    pub fn round(
        &self,
        bench: &Bench,
        root: &Path,
    ) -> Result<impl Fn() -> Result<Duration> + use<>> {
        let folder = bench.cache.join(self.set);
        cached(&folder, recipe_of(self.set), || fetch(self.set, &folder))?;
        let program = (bench.program(folder.join("bin").join(self.name()), root))
            .words(&self.command[self.name().len()..])
            .env("REV_DEP_TELEMETRY_OFF", "true")
            .env("DO_NOT_TRACK", "1")
            .env("FALLOW_TELEMETRY_DISABLED", "1")
            .env("FALLOW_UPDATE_CHECK", "off");
        let exit_code = self.exit_code;
        Ok(move || program.run()?.exits(exit_code)?.says(PLANTED))
    }
}

/// The set's own lines of `bench/fetch`, since some peers take minutes to build.
fn recipe_of(set: &str) -> Option<&'static str> {
    include_str!("../fetch").split_once(&format!("\n{set})\n"))?.1.split(";;").next()
}

fn undeclared<'a>(all: &'a [Boundary], one: &'a Boundary) -> impl Iterator<Item = &'a String> {
    let folders = all.iter().map(|other| &other.folder);
    folders.filter(|folder| **folder != one.folder && !one.uses.contains(*folder))
}

fn dotted(path: &str) -> String {
    path.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".")
}

fn is_module(path: &str) -> bool {
    path.ends_with(".py") && !path.ends_with("__init__.py")
}

fn import_linter(all: &[Boundary]) -> String {
    let mut text = "[importlinter]\nroot_package = django\n".to_string();
    for one in all {
        let name = dotted(&one.folder);
        let forbidden: String =
            undeclared(all, one).map(|folder| format!("\n  {}", dotted(folder))).collect();
        if !forbidden.is_empty() {
            text += &format!(
                "\n[importlinter:contract:{name}]\nname = {name}\ntype = forbidden\nallow_indirect_imports = true\n\
                 source_modules = {name}\nforbidden_modules ={forbidden}\n"
            );
        }
        let internal: String = (one.internal.iter().filter(|file| is_module(file)))
            .map(|file| format!("\n  {}", dotted(file)))
            .collect();
        if !internal.is_empty() {
            text += &format!(
                "\n[importlinter:contract:{name}.internals]\nname = {name} internals\ntype = protected\n\
                 allowed_importers = {name}\nprotected_modules ={internal}\n"
            );
        }
    }
    text
}

fn tach(all: &[Boundary]) -> String {
    let mut text = "source_roots = [\".\"]\nignore_type_checking_imports = false\n".to_string();
    text += "\n[[modules]]\npath = \"django\"\n";
    for one in all {
        let name = dotted(&one.folder);
        let uses: Value =
            one.uses.iter().map(|folder| dotted(folder)).chain(["django".into()]).collect();
        // A public module, and the names directly in it.
        let pattern = |file: &String| match dotted(file).get(name.len() + 1..) {
            Some(module) => format!(r"{module}(\.\w+)?"),
            None => r"\w+".into(),
        };
        let public: Value = one.public.iter().map(pattern).collect();
        text += &format!(
            "\n[[modules]]\npath = \"{name}\"\ndepends_on = {uses}\n\n[[interfaces]]\nfrom = [\"{name}\"]\nexpose = {public}\n"
        );
    }
    text
}

fn fallow(all: &[Boundary]) -> String {
    let zone = |one: &Boundary| json!({"name": one.folder, "patterns": [format!("{}/**", one.folder)], "publicFiles": one.public});
    let rest = json!({"name": "rest", "patterns": ["src/**"]});
    let rule = |one: &Boundary| {
        let allowed: Value = one.uses.iter().map(String::as_str).chain(["rest"]).collect();
        json!({"from": one.folder, "allow": allowed})
    };
    let zones: Value = all.iter().map(zone).chain([rest]).collect();
    let rules: Value = all.iter().map(rule).collect();
    format!(
        "{:#}",
        json!({"entry": ["src/**/*.ts"], "boundaries": {"zones": zones, "rules": rules}})
    )
}

fn rev_dep(all: &[Boundary]) -> String {
    let rule = |pattern: String, own: Option<&Boundary>| {
        let others = all.iter().filter(|other| own.is_none_or(|own| own.folder != other.folder));
        let internal = others.flat_map(|other| other.internal.iter().cloned());
        let folders = own.into_iter().flat_map(|own| undeclared(all, own));
        let denied: Value = internal.chain(folders.map(|folder| format!("{folder}/**"))).collect();
        json!({"name": pattern, "pattern": pattern, "deny": denied})
    };
    let rules: Value = (all.iter().map(|one| rule(format!("{}/**", one.folder), Some(one))))
        // Its `*` crosses folders, so the files outside the concepts are picked by their capital.
        .chain([rule("src/[A-Z]*".into(), None)])
        .collect();
    format!(
        "{:#}",
        json!({"configVersion": "1.10", "rules": [{"path": ".", "moduleBoundaries": rules}]})
    )
}

fn pks(tree: Generated) -> Vec<(String, String)> {
    let package = |(folder, uses): (String, Vec<String>)| {
        let uses: Value = uses.iter().map(|other| format!("app/{other}")).collect();
        let rules = "enforce_dependencies: true\nenforce_privacy: true";
        let text = format!("{rules}\npublic_folder: app/{folder}/api\ndependencies: {uses}\n");
        (format!("app/{folder}/package.yml"), text)
    };
    let top = [("packwerk.yml", "cache: false\n"), ("package.yml", "enforce_privacy: false\n")];
    let top = top.map(|(path, text)| (path.into(), text.into()));
    tree.uses().into_iter().map(package).chain(top).collect()
}

fn mago(tree: Generated) -> Vec<(String, String)> {
    let rule = |(folder, uses): (String, Vec<String>)| {
        let own = format!(r"Shop\{folder}\");
        let others = uses.iter().map(|other| format!(r"Shop\{other}\api\"));
        let permit: Value = others.chain([own.clone(), "@native".into()]).collect();
        format!("\n[[guard.perimeter.rules]]\nnamespace = '{own}'\npermit = {permit}\n")
    };
    let rules: String = tree.uses().into_iter().map(rule).collect();
    vec![("mago.toml".into(), format!("[source]\npaths = ['src']\n{rules}"))]
}
