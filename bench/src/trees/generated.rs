//! Projects of any size. Each module has a public `api` folder, a `store` and some more, and uses
//! the `api` of up to three modules before it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::languages::{Language, TYPESCRIPT};
use super::{PLANTED, Site, concept, write};
use crate::agent::REMINDER;

#[derive(Clone, Copy)]
pub struct Generated {
    pub language: &'static Language,
    pub files: usize,
    pub modules: usize,
    pub has_specs: bool,
}

pub const SMALL: Generated =
    Generated { language: &TYPESCRIPT, files: 100, modules: 5, has_specs: true };
pub const MEDIUM: Generated = Generated { files: 10_000, modules: 100, ..SMALL };
pub const LARGE: Generated = Generated { files: 100_000, modules: 1_000, ..SMALL };

const NOUNS: [&str; 8] =
    ["Orders", "Payments", "Catalog", "Shipping", "Accounts", "Reviews", "Pricing", "Returns"];

const GITIGNORE: &str = "# Dependencies\nnode_modules/\n.pnp.*\n.venv/\n\n# Output\n/dist\n/build\n/target\n\
    coverage/\n*.tsbuildinfo\n__pycache__/\n*.py[cod]\n*.class\n**/generated/*.ts\n\n# Local\n.env\n.env.*\n\
    !.env.example\n*.log\nnpm-debug.log*\n.cache/\n.idea/\n.vscode/*\n!.vscode/settings.json\n.DS_Store\n*.sw?\n";

const API: usize = 0;
const STORE: usize = 1;
const EDITED_LINES: usize = 300;

/// A file, by the numbers of its module, of its folder there, and of its place in that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct File(usize, usize, usize);

impl Generated {
    pub fn name(self) -> String {
        let specs = if self.has_specs { self.modules } else { 0 };
        format!("{}-{}-files-{specs}-specs", self.language.name, self.files)
    }

    pub(super) fn recipe(self) -> Vec<&'static str> {
        vec![include_str!("generated.rs"), include_str!("languages.rs"), self.language.sample]
    }

    /// A 300-line file in the module. Its violation reaches into the store of Orders.
    pub fn site(self, root: PathBuf, module: usize) -> Site {
        let file = File(module, API, 0);
        Site {
            root,
            file: self.path(file),
            clean: self.source(file, None, EDITED_LINES),
            violating: self.source(file, Some(File(0, STORE, 0)), EDITED_LINES),
        }
    }

    pub(super) fn write(self, root: &Path) -> Result<()> {
        let Language { base, extension, manifests, .. } = self.language;
        write(&root.join(".gitignore"), GITIGNORE)?;
        manifests.iter().try_for_each(|(name, text)| write(&root.join(name), text))?;
        self.write_index(&root.join(base), (0..self.modules).map(folder_of))?;
        let groups = self.files / self.modules / self.group_size();
        for module in 0..self.modules {
            let folder = root.join(base).join(folder_of(module));
            if self.has_specs {
                write(&folder.join("CONCEPT.md"), &spec(module))?;
            }
            self.write_index(&folder, (0..groups).map(group_name))?;
            for group in 0..groups {
                let files = (0..self.group_size()).map(|item| File(module, group, item));
                let names = files.clone().map(|file| file.fill("ITEM"));
                self.write_index(&folder.join(group_name(group)), names)?;
                for file in files {
                    write(&root.join(self.path(file)), &self.source(file, None, 0))?;
                }
            }
        }
        let planted = File(1, STORE, self.group_size());
        let text = self.source(planted, Some(File(0, STORE, 0)), 0);
        write(&root.join(format!("{base}/payments/store/{PLANTED}.{extension}")), &text)
    }

    /// The folder of each module.
    pub fn folders(self) -> Vec<String> {
        (0..self.modules).map(|it| format!("{}/{}", self.language.base, folder_of(it))).collect()
    }

    /// The name of each module's folder, and of those whose `api` it may use.
    pub fn uses(self) -> Vec<(String, Vec<String>)> {
        let uses = |module| dependencies(module).into_iter().map(folder_of).collect();
        (0..self.modules).map(|module| (folder_of(module), uses(module))).collect()
    }

    /// The size of all source files, which hardly differs between two modules.
    pub fn source_bytes(self) -> usize {
        let (module, count) = (self.modules - 1, self.files / self.modules);
        let file = |index| File(module, index / self.group_size(), index % self.group_size());
        self.modules * (0..count).map(|it| self.source(file(it), None, 0).len()).sum::<usize>()
    }

    fn write_index(self, folder: &Path, children: impl Iterator<Item = String>) -> Result<()> {
        let Some((name, line)) = self.language.index else { return Ok(()) };
        let text: String = children.map(|child| line.replace("CHILD", &child)).collect();
        write(&folder.join(name), &text)
    }

    fn group_size(self) -> usize {
        if self.files / self.modules >= 100 { 10 } else { 5 }
    }

    fn path(self, file: File) -> String {
        let Language { base, extension, .. } = self.language;
        format!("{base}/{}.{extension}", file.fill("MODULE/GROUP/ITEM"))
    }

    fn source(self, file: File, extra: Option<File>, lines: usize) -> String {
        let mut imports = self.imports(file);
        imports.extend(extra);
        let each = |template, separator| {
            imports.iter().map(|file| file.fill(template)).collect::<Vec<_>>().join(separator)
        };
        let parts: Vec<String> =
            self.language.sample.split("----\n").map(|part| file.fill(part)).collect();
        let head = parts[0].replace("IMPORTS", &each(self.language.import, "\n"));
        let steps = (0..(lines / parts[1].lines().count()).max(1))
            .map(|step| parts[1].replace("NTH", &step.to_string()));
        head.replace("CALLS", &each(self.language.call, ", "))
            + &steps.collect::<String>()
            + &parts[2]
    }

    /// With the one from a library, about six a file.
    fn imports(self, File(module, group, item): File) -> Vec<File> {
        let own = (0..if group == STORE { 0 } else { 3 })
            .map(|step| File(module, STORE, (item + step) % self.group_size()));
        let others = dependencies(module).into_iter().map(|other| File(other, API, item % 3));
        own.chain(others).collect()
    }
}

impl File {
    fn fill(self, template: &str) -> String {
        let File(module, group, item) = self;
        let verb = ["Get", "List", "Update"][item % 3];
        let symbol = format!("{verb}{}{group}x{item}", name_of(module));
        (template.replace("SYMBOL", &symbol).replace("MODULE", &folder_of(module)))
            .replace("GROUP", &group_name(group))
            .replace("ITEM", &format!("Item{item}"))
    }
}

fn name_of(module: usize) -> String {
    let noun = NOUNS[module % NOUNS.len()];
    if module < NOUNS.len() { noun.into() } else { format!("{noun}{}", module / NOUNS.len()) }
}

fn folder_of(module: usize) -> String {
    name_of(module).to_lowercase()
}

fn group_name(group: usize) -> String {
    ["api", "store"].get(group).map_or_else(|| format!("part{group}"), |name| name.to_string())
}

fn dependencies(module: usize) -> Vec<usize> {
    let mut others = vec![module / 7, module / 2, module.saturating_sub(1)];
    others.dedup();
    others.retain(|other| *other != module);
    others
}

fn spec(module: usize) -> String {
    let action = |module, item| File(module, API, item).fill("SYMBOL");
    let uses = dependencies(module)
        .into_iter()
        .map(|other| format!("{}: totals, through {}()", name_of(other), action(other, 0)));
    let lists = [
        ("interactions", vec!["Asks others for amounts, and never reads their rows.".into()]),
        ("dependencies", uses.chain([REMINDER.into()]).collect()),
        ("public files", vec!["`api/**`".into()]),
        ("owns", vec![format!("`{}_rows`", folder_of(module))]),
    ];
    let actions = [0, 1, 2].map(|item| action(module, item));
    concept(&name_of(module), &actions, &lists)
}
