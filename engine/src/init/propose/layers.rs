//! Layers: among a folder's subfolders, within each module, or by what files are called.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::code::{Code, child_of, common_folder};
use super::{Proposal, few, name_in};
use crate::init::is_among;
use crate::init::new_rule::{below, literal};
use crate::policy::Constraint;
use crate::tree::Dir;
use crate::{path, text};

/// The usual names of layers, from the top: in a server, around a domain model, and in a client.
const STACKS: [&[&str]; 3] = [
    &[
        "cli cmd",
        "api app controller controllers endpoints graphql handlers resolvers rest router routers \
         routes server transport ui views web",
        "core features modules service services usecase usecases",
        "dao database db persistence repo repositories repository storage store",
        "domain entities entity model models",
        "common helper helpers shared util utils",
    ],
    &[
        "cli cmd",
        "adapter adapters api controllers infra infrastructure interfaces presentation web",
        "application usecase usecases",
        "domain",
    ],
    &[
        "app",
        "pages routes screens views",
        "widgets",
        "features modules",
        "entities",
        "components ui",
        "composables hooks",
        "common helpers lib shared util utils",
    ],
];

/// The same for frameworks that name a file for its role.
const ROLES: [&[&str]; 3] = [
    &["*.controller.ts *.resolver.ts", "*.service.ts", "*.repo.ts *.repository.ts", "*.entity.ts"],
    &["router.py routes.py views.py", "serializers.py service.py services.py", "models.py"],
    &[
        "*Controller.java *Endpoint.java",
        "*Service.java *ServiceImpl.java",
        "*Dao.java *Repository.java",
    ],
];

/// Fewer imports than this may all go one way by chance.
const MIN_IMPORTS: usize = 8;
const MAX_BREACHES: usize = 25;

/// A role or a module's layer must recur this often to be a convention.
const MIN_REPEATS: usize = 3;

const WHY: &str = "A layer builds on those below it, and works without those above. Move what a \
    lower layer needs down, or pass it in.";

/// A layer's position from the top, and the name of one of its members.
type Member<'a> = (usize, &'a str);

/// Members that the imports between them put in order.
struct Order<'a> {
    members: BTreeSet<Member<'a>>,
    down: usize,
    up: usize,
}

pub fn propose(code: &Code<'_>) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for dir in code.folders() {
        proposals.extend(of_subfolders(code, dir));
        proposals.extend(within_modules(code, dir));
    }
    proposals.extend(ROLES.iter().flat_map(|roles| of_roles(code, roles)));
    proposals
}

fn member<'a>(stack: &[&str], name: &'a str) -> Option<Member<'a>> {
    Some((stack.iter().position(|layer| is_among(layer, name))?, name))
}

fn has_layer_names(dir: &Dir) -> bool {
    let names =
        dir.dirs().map(Dir::name).chain(dir.files().filter_map(|it| it.name().strip_suffix(".rs")));
    names.filter(|name| STACKS.iter().any(|stack| member(stack, name).is_some())).nth(1).is_some()
}

/// The stack that most imports bear out. Each of `imports` has the names of two folders.
fn best_order<'a>(imports: impl Iterator<Item = (&'a str, &'a str)>) -> Option<Order<'a>> {
    let counts = imports.filter(|(from, to)| from != to).counts();
    let order = |stack: &&[&str]| {
        let ranked = counts.iter().filter_map(|((from, to), count)| {
            Some(((member(stack, from)?, member(stack, to)?), *count))
        });
        Order::of(ranked.collect())
    };
    STACKS.iter().filter_map(order).max_by_key(|order| (order.members.len(), order.down))
}

fn of_subfolders(code: &Code<'_>, dir: &Dir) -> Option<Proposal> {
    let folder = dir.path();
    if !has_layer_names(dir) || !code.is_large(folder) {
        return None;
    }
    let names = |(from, to)| child_of(folder, from).zip(child_of(folder, to));
    let order = best_order(code.imports(folder).filter_map(names))?;
    let pattern = |name: &str| literal(&path::join(folder, name));
    Some(order.proposal(name_in(folder, "layers"), pattern, ""))
}

fn within_modules<'p>(code: &Code<'p>, dir: &'p Dir) -> Option<Proposal> {
    let folder = dir.path();
    let modules = Vec::from_iter(code.children(dir).filter(|it| has_layer_names(it)));
    let are_usual = modules.len() >= MIN_REPEATS && modules.len() * 2 >= code.children(dir).count();
    if !are_usual || !code.is_large(folder) {
        return None;
    }
    let recurs =
        |name: &str| modules.iter().filter(|it| it.dir(name).is_some()).count() >= MIN_REPEATS;
    let imports = modules.iter().flat_map(|module| {
        let child = |path| child_of(module.path(), path);
        code.imports(module.path()).filter_map(move |(from, to)| child(from).zip(child(to)))
    });
    let common = BTreeSet::from_iter(modules.iter().flat_map(|it| it.dirs()).map(Dir::name));
    let common = BTreeSet::from_iter(common.into_iter().filter(|name| recurs(name)));
    let order = best_order(imports.filter(|it| common.contains(it.0) && common.contains(it.1)))?;
    let pattern = |name: &str| below(folder, &format!("{{module}}/{name}"));
    let place = format!(" within the {} modules", modules.len());
    Some(order.proposal(name_in(folder, "module-layers"), pattern, &place))
}

fn of_roles(code: &Code<'_>, roles: &'static [&'static str]) -> Vec<Proposal> {
    let globs = roles.iter().enumerate().flat_map(|(at, it)| it.split(' ').map(move |it| (at, it)));
    let globs = Vec::from_iter(globs);
    let role = |file: &str| {
        let is_it = |(_, glob): &Member<'_>| match glob.strip_prefix('*') {
            Some(suffix) => file.ends_with(suffix),
            None => path::name(file) == *glob,
        };
        globs.iter().copied().find(is_it)
    };
    let mut units: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for source in code.below("").iter().filter(|it| role(it.path).is_some()) {
        let folder = path::parent(source.path);
        if !crate::init::is_side_folder(folder) {
            units.entry(code.unit_of(folder)).or_default().push(source);
        }
    }
    let propose = |sources: Vec<&super::code::Source<'_>>| {
        let folder = common_folder(sources.iter().map(|it| it.path));
        let repeats = sources.iter().filter_map(|it| role(it.path)).counts();
        let usual = |file| role(file).filter(|it| repeats.get(it) >= Some(&MIN_REPEATS));
        let inside = code.imports(folder).filter(|(_, to)| path::is_inside(to, folder));
        let imports = inside.filter_map(|(from, to)| Some((usual(from)?, usual(to)?)));
        let order = Order::of(imports.counts().into_iter().collect())?;
        let pattern = |glob: &str| below(folder, &format!("**/{glob}"));
        Some(order.proposal(name_in(folder, "file-roles"), pattern, ""))
    };
    units.into_values().filter_map(propose).collect()
}

impl<'a> Order<'a> {
    /// Leaves out the members that do not fit, the worst first.
    fn of(mut imports: BTreeMap<(Member<'a>, Member<'a>), usize>) -> Option<Order<'a>> {
        imports.retain(|(from, to), _| from.0 != to.0);
        loop {
            let upward = || imports.iter().filter(|((from, to), _)| from.0 > to.0);
            let up: usize = upward().map(|it| it.1).sum();
            let down = imports.values().sum::<usize>() - up;
            let is_two_way = |((from, to), count): &(&(Member<'a>, Member<'a>), &usize)| {
                (**count - 1) * 8 > imports.get(&(*to, *from)).copied().unwrap_or(0)
            };
            let mut misfits = Vec::from_iter(upward().filter(is_two_way));
            if misfits.is_empty()
                && up > (down / MIN_IMPORTS / 2).min(1 + down / 100).min(MAX_BREACHES)
            {
                misfits.extend(upward());
            }
            let share = |member: &Member<'a>| {
                let sum = |all: &mut dyn Iterator<Item = (&(Member<'a>, Member<'a>), &usize)>| {
                    all.filter(|((a, b), _)| a == member || b == member)
                        .map(|it| it.1)
                        .sum::<usize>()
                };
                sum(&mut misfits.iter().copied()) * 1000 / sum(&mut imports.iter())
            };
            let suspects = misfits.iter().flat_map(|((from, to), _)| [*from, *to]);
            let Some(worst) = suspects.max_by_key(share) else {
                let downward = imports.keys().filter(|(from, to)| from.0 < to.0);
                let members = downward.flat_map(|(from, to)| [*from, *to]).collect();
                return (down >= MIN_IMPORTS).then_some(Order { members, down, up });
            };
            imports.retain(|(from, to), _| *from != worst && *to != worst);
        }
    }

    fn proposal(&self, name: String, pattern: impl Fn(&str) -> String, place: &str) -> Proposal {
        let layers = self.members.iter().chunk_by(|member| member.0);
        let layers = layers.into_iter().map(|(_, it)| Vec::from_iter(it.map(|member| member.1)));
        let layers = Vec::from_iter(layers);
        let evidence = format!(
            "{}{place}: {} downward, and {} upward.",
            layers.iter().map(|names| names.join(", ")).join(" > "),
            text::count(self.down, "import"),
            few(self.up)
        );
        let lists = layers.iter().map(|names| names.iter().map(|it| pattern(it)).collect());
        Proposal::new(name, Constraint::Layers, lists.collect(), self.down).because(WHY, evidence)
    }
}
