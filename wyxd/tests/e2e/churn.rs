//! Random changes to a small project in five languages. Names are few, so that changes collide.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::PathBuf;

use fastrand::Rng;

use crate::support::Project;

const MODULES: [&str; 4] = ["cart", "pay", "ship", "util"];
const BASES: [&str; 4] = ["", "", "", "src/"];
const STEMS: [&str; 4] = ["fee", "tax", "index", "mod"];
const SPECS: [&str; 5] = ["CONCEPT.md", "CONCEPT.md", "CONCEPT.md", "PIPELINE.md", "SYNCS.md"];

pub struct Churn<'a> {
    pub project: &'a Project,
    pub rng: Rng,
    pub commits: usize,
}

impl Churn<'_> {
    /// Returns what it tried. That may fail, as when a name is taken by a file of another kind.
    #[cfg_attr(windows, allow(dead_code, reason = "it needs a POSIX shell"))]
    pub fn step(&mut self) -> String {
        self.step_below(100)
    }

    pub fn step_without_git(&mut self) -> String {
        self.step_below(97)
    }

    fn step_below(&mut self, kinds: u8) -> String {
        let (what, path) = match self.rng.u8(..kinds) {
            0..30 => ("write", self.source()),
            30..48 => ("write", self.spec()),
            48..58 => ("write", self.setting()),
            58..64 => ("save by rename", self.any_file()),
            64..71 => ("rewrite in place", self.existing()),
            71..78 => ("rename", self.existing()),
            78..82 => ("move", self.folder()),
            82..90 => ("delete", self.existing()),
            90..92 => ("delete", self.folder()),
            92..94 => ("link", self.any_file()),
            94 => ("link", self.folder()),
            95 => ("nest", self.folder()),
            96 => ("touch", self.folder()),
            _ => ("git", String::new()),
        };
        let outcome = self.apply(what, &path);
        format!("{what} {path}: {outcome:?}")
    }

    fn apply(&mut self, what: &str, path: &str) -> std::io::Result<String> {
        let file = self.at(path);
        fs::create_dir_all(file.parent().unwrap())?;
        let mut other =
            if file.is_dir() || !path.contains('.') { self.folder() } else { self.any_file() };
        match what {
            "write" => fs::write(file, self.text(path))?,
            "save by rename" => {
                fs::write(file.with_extension("swp"), self.text(path))?;
                fs::rename(file.with_extension("swp"), file)?;
            }
            "rewrite in place" => {
                let (old, time) = (fs::read_to_string(&file)?, file.metadata()?.modified()?);
                let new = [("pay", "tax"), ("cart", "ship"), ("ship", "util"), ("Cart", "Ship")];
                let (from, to) = self.pick(&new);
                fs::write(&file, old.replace(from, to))?;
                fs::File::open(file)?.set_modified(time)?;
            }
            "rename" | "move" => {
                fs::create_dir_all(self.at(&other).parent().unwrap())?;
                fs::rename(file, self.at(&other))?;
            }
            "delete" => fs::remove_file(&file).or_else(|_| fs::remove_dir_all(file))?,
            "link" if self.rng.bool() => symlink(self.at(&other), file)?,
            "link" => symlink("../".repeat(path.matches('/').count()) + &other, file)?,
            "nest" => {
                other = self.pick(&[".git", "wyx.toml", "pyvenv.cfg"]).into();
                fs::remove_file(file.join(&other)).or_else(|_| fs::write(file.join(&other), ""))?;
            }
            "touch" => fs::File::open(file)?.set_modified(std::time::SystemTime::now())?,
            _ => {
                self.commits += 1;
                other = match self.rng.bool() {
                    true => format!("git checkout -qf c{}", self.rng.usize(..self.commits)),
                    false => "true".into(),
                };
                let commit = format!("git add -A; git commit -qm c; git tag c{}", self.commits);
                self.project.program("sh").args(["-c", &format!("{commit}; {other}")]).output()?;
            }
        }
        Ok(other)
    }

    fn at(&self, path: &str) -> PathBuf {
        self.project.root.join(path)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn folder(&mut self) -> String {
        let (base, module) = (self.pick(&BASES), self.pick(&MODULES));
        match self.rng.u8(..12) {
            0 if !base.is_empty() => base.trim_end_matches('/').into(),
            1..3 => format!("{base}{module}/{}", self.pick(&MODULES)),
            _ => format!("{base}{module}"),
        }
    }

    pub fn source(&mut self) -> String {
        let stem = self.pick(&STEMS);
        let name = match self.rng.u8(..12) {
            0 => "__init__.py".into(),
            1 => "Fee.java".into(),
            2 => return self.pick(&["src/lib.rs", "src/main.rs"]).into(),
            _ => format!("{stem}.{}", self.pick(&["py", "ts", "go", "rs"])),
        };
        format!("{}/{name}", self.folder())
    }

    fn spec(&mut self) -> String {
        format!("{}/{}", self.folder(), self.pick(&SPECS))
    }

    fn setting(&mut self) -> String {
        let manifests = ["tsconfig.json", "package.json", "go.mod", "Cargo.toml", "pyproject.toml"];
        let name = if self.rng.u8(..4) == 0 { ".gitignore" } else { self.pick(&manifests) };
        match self.rng.u8(..10) {
            0 => "wyx.toml".into(),
            1 => self.pick(&[".config/base.json", "node_modules/base/base.json"]).into(),
            2..5 => format!("{}/{name}", self.folder()),
            _ => name.into(),
        }
    }

    fn any_file(&mut self) -> String {
        self.pick(&[Self::source, Self::source, Self::spec, Self::setting])(self)
    }

    pub fn existing(&mut self) -> String {
        for _ in 0..40 {
            let path = self.any_file();
            if self.at(&path).symlink_metadata().is_ok() {
                return path;
            }
        }
        self.any_file()
    }

    fn text(&mut self, path: &str) -> String {
        let (a, b, stem) = (self.pick(&MODULES), self.pick(&MODULES), self.pick(&STEMS));
        let (base, own) = (self.pick(&BASES), path.rsplit('/').nth(1).unwrap_or("shop"));
        let template = match path.rsplit('/').next().unwrap() {
            "CONCEPT.md" => self.pick(&[
                "## purpose\nFor {a}.\n## dependencies\nNone\n## actions\n### charge\n",
                "## dependencies\n- {a}\n## actions\n### charge\n### refund\n",
                "## dependencies\n- {a}\n- {b}\n## public files\n- `{stem}.*`\n",
                "# concept: {b}\n## dependencies\nNone\n## owns\n- `db.{a}`\n",
            ]),
            "PIPELINE.md" => "## data boundary\nReads {a}.\n",
            "SYNCS.md" => "## coordination graph\n{a}.charge -> {b}.refund\n",
            ".gitignore" => self.pick(&["", "", "{a}/\n", "{stem}.*\n!*.py\n", ".gitignore\n*.go\n"]),
            "wyx.toml" => self.pick(&["", "", "exclude = ['{a}']", "guard = 'deny'", "enabled = 1"]),
            "tsconfig.json" => self.pick(&[
                r#"{"compilerOptions": {"paths": {"@/*": ["./{base}*"]}}}"#,
                r#"{"extends": "./.config/base.json"}"#,
                r#"{"extends": "base/base.json"}"#,
            ]),
            "base.json" => r#"{"compilerOptions": {"paths": {"@/*": ["../{base}*", "../../{base}*"]}}}"#,
            "package.json" => r#"{"name": "{own}", "main": "{stem}.ts", "workspaces": ["{base}*"]}"#,
            "go.mod" => self.pick(&["module shop\n", "module shop/{a}\n"]),
            "Cargo.toml" => self.pick(&[
                "[package]\nname = 'shop'\nedition = '2021'\n",
                "[package]\nname = '{own}'\n[lib]\npath = '{stem}.rs'\n[dependencies]\n{a}.path = '../{a}'\n",
            ]),
            "pyproject.toml" => "[tool.setuptools.packages.find]\nwhere = ['{base}']\n",
            "lib.rs" | "main.rs" => "mod cart;\npub mod {a};\n#[cfg(test)]\nmod {b};\n",
            name => match name.rsplit('.').next().unwrap() {
                "py" => self.pick(&[
                    "from {a} import {stem}\ndef charge(): db.{b}\n",
                    "from ..{a}.{stem} import charge\nimport {b}\n",
                ]),
                "ts" => self.pick(&[
                    "import {charge} from '../{a}/{stem}';\nexport const refund = () => db.{b};\n",
                    "export * from '@/{a}/{stem}';\nimport '{b}';\n",
                ]),
                "go" => "package {own}\nimport \"shop/{base}{a}\"\nfunc Charge() { {a}.Charge() }\n",
                "rs" => self.pick(&[
                    "pub mod {stem};\nuse crate::{a}::charge;\npub fn refund() {}\n",
                    "pub use super::{a}::*;\nuse {b}::refund;\npub fn charge() {}\n",
                ]),
                _ => "package {own};\nimport {a}.Fee;\npublic class Fee { public void charge() {} }\n",
            },
        };
        let fields = [("{a}", a), ("{b}", b), ("{stem}", stem), ("{base}", base), ("{own}", own)];
        fields.iter().fold(template.into(), |text: String, (name, value)| text.replace(name, value))
    }
}
