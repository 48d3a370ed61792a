//! Which findings differ between two snapshots. Hooks, the guard, the summary and `--since` all
//! learn it here.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pairing::{Pairing, Part, findings_of};
use crate::lang::{self, Import, MAX_SOURCE_BYTES};
use crate::project::Project;
use crate::rules::{Excuse, Finding};
use crate::spec::Spec;
use crate::tree::digest_of;
use crate::{path, text};

/// A line that more new files share than this counts for only so many, which keeps the search linear.
const MAX_HOLDERS: usize = 64;

#[derive(Debug, Default, PartialEq)]
pub struct Difference {
    pub added: Vec<Finding>,
    pub removed: Vec<Finding>,
    /// The findings that only followed their code or their target, as they were and as they are.
    pub moved: Vec<(Finding, Finding)>,
}

/// A snapshot, and findings in it.
pub type Judged<'a> = (&'a Project, &'a [Finding]);

impl Difference {
    /// Findings are counted by rule, importing concept, target and name: moving code adds none, and
    /// a copy or a further name adds one.
    pub fn between((before, old): Judged<'_>, (after, new): Judged<'_>) -> Difference {
        let mut pairing = Pairing::of(old, new);
        pairing.pair_within_files();
        follow_moves(&mut pairing, before, after);
        pairing.pair_within_files();
        pairing.pair(|part| Some((part.identity(), part.finding.fingerprint)));
        pairing.pair(|part| Some(part.identity()));
        // An import that follows its target to a new name is the same finding.
        pairing.pair(|part| {
            let (rule, importer, to, target) = part.breach();
            let has_come_or_gone = || after.tree.holds(target) != before.tree.holds(target);
            (part.finding.is_about_import() && has_come_or_gone())
                .then(|| (rule, importer, to, part.name, part.is_low()))
        });
        drop_milder(&mut pairing);

        let has_moved = |(old, new): &&(Part<'_>, Part<'_>)| {
            let place = |it: &Finding| (it.file.clone(), it.key());
            old.finding.file != new.finding.file && !old.finding.is_ring()
                || old.finding.is_on_code() && place(old.finding) != place(new.finding)
        };
        let moved = pairing.pairs.iter().filter(has_moved);
        let moved =
            moved.flat_map(|(old, new)| findings_of([*old]).into_iter().zip(findings_of([*new])));
        let moved = moved.collect();
        keep_closing_imports(&mut pairing.new, before, after);
        let added = findings_of(pairing.new).into_iter().map(|it| as_new(it, before, after));
        Difference { added: added.collect(), removed: findings_of(pairing.old), moved }
    }
}

/// Gives the old parts the paths that their concepts and files have now.
fn follow_moves<'f>(pairing: &mut Pairing<'f>, before: &'f Project, after: &'f Project) {
    if pairing.old.is_empty() || pairing.new.is_empty() {
        return;
    }
    let specs = |parts: &[Part<'f>], here: &'f Project, there: &Project| -> Vec<&'f Spec> {
        let paths = parts.iter().flat_map(|part| [part.importer, part.to]).unique();
        let only_here = paths.filter(|path| there.spec_at(path).is_none());
        only_here.filter_map(|path| here.spec_at(path)).map(|spec| &**spec).collect()
    };
    let (gone, come) = (specs(&pairing.old, before, after), specs(&pairing.new, after, before));
    let successor = |old: &&'f Spec| {
        let same = come.iter().filter(|new| new.name == old.name || new.digest == old.digest);
        let likeness =
            |new: &&&Spec| (new.digest == old.digest, path::shared_depth(&new.path, &old.path));
        Some((&*old.path, &*same.max_by_key(likeness)?.path))
    };
    let concepts: FxHashMap<&str, &str> = gone.iter().filter_map(successor).collect();

    // A file without an owner has moved if another came as it went, with most of its lines.
    let files = |parts: &[Part<'f>], there: &Project| -> Vec<&'f str> {
        let unowned = parts.iter().filter(|part| part.finding.from.is_none());
        let file = |part: &Part<'f>| if part.finding.is_ring() { part.importer } else { part.file };
        unowned.map(file).unique().filter(|it| there.tree.file(it).is_none()).collect()
    };
    let moved =
        moved_files((before, files(&pairing.old, after)), (after, files(&pairing.new, before)));

    let scopes =
        pairing.new.iter().map(|it| ((it.file, it.target, &it.finding.origin), it.importer));
    let scopes: FxHashMap<_, &str> = scopes.filter(|_| !moved.is_empty()).collect();
    for part in &mut pairing.old {
        if let Some(file) = moved.get(part.file).filter(|_| part.finding.from.is_none()) {
            let scope =
                part.finding.breach().and(scopes.get(&(*file, part.target, &part.finding.origin)));
            (part.file, part.importer) = (file, scope.copied().unwrap_or(path::parent(file)));
        }
        let successors = if part.finding.is_ring() { &moved } else { &concepts };
        for end in [&mut part.importer, &mut part.to] {
            *end = successors.get(end).unwrap_or(end);
        }
        if !part.finding.is_on_code() {
            part.target = concepts.get(part.target).unwrap_or(&part.target);
        }
    }
}

/// Pairs each file that is gone with the new one that has most of its lines, if that is half of them.
fn moved_files<'f>(
    (before, gone): (&Project, Vec<&'f str>),
    (after, come): (&Project, Vec<&'f str>),
) -> FxHashMap<&'f str, &'f str> {
    let mut holders: FxHashMap<u64, Vec<&str>> = FxHashMap::default();
    let mut by_traits = FxHashMap::default();
    for file in come.into_iter().filter(|_| !gone.is_empty()) {
        by_traits.extend(traits_of(after, file).map(|it| (it, file)));
        for line in lines_of(after, file).into_iter().flatten() {
            holders.entry(line).or_default().push(file);
        }
    }
    let successor = |old: &'f str| {
        // A file may be all imports, and a snapshot keeps no more of one that a shell command deleted.
        let Some(lines) = lines_of(before, old) else {
            return Some((old, *traits_of(before, old).iter().find_map(|it| by_traits.get(it))?));
        };
        let holders = lines.iter().filter_map(|line| holders.get(line));
        let shared = holders.flat_map(|files| files.iter().take(MAX_HOLDERS)).counts();
        let likeness =
            |(new, count): &(&&'f str, usize)| (*count, path::name(new) == path::name(old), **new);
        let (new, count) = shared.into_iter().max_by_key(likeness)?;
        (count * 2 >= lines.len()).then_some((old, *new))
    };
    gone.iter().copied().filter_map(successor).collect()
}

/// Digests by which to know a file without its text, the most telling first.
fn traits_of(project: &Project, path: &str) -> [u64; 3] {
    let (tree, file) = (&project.tree, project.tree.file(path));
    let imports = file.into_iter().flat_map(|file| &lang::imports(tree, file).list);
    let names = Vec::from_iter(imports.flat_map(Import::names));
    let text = file.and_then(|file| tree.digest(file, MAX_SOURCE_BYTES));
    [digest_of((&names, text)), digest_of((&names, path::name(path))), digest_of(&names)]
}

/// The digests of a file's lines of code. Imports are left out, since a move rewrites their paths.
/// It is `None` if there are no such lines, or the text is gone.
fn lines_of(project: &Project, path: &str) -> Option<FxHashSet<u64>> {
    let file = project.tree.file(path)?;
    let text = project.tree.read(file, MAX_SOURCE_BYTES).ok()?;
    let imports = &lang::imports(&project.tree, file).list;
    let import_lines: FxHashSet<u32> =
        imports.iter().flat_map(|it| it.span.line..=it.span.unpacked().end_line).collect();
    let lines = text.lines().zip(1..).filter(|(_, number)| !import_lines.contains(number));
    let code = lines.map(|(line, _)| line.trim()).filter(|it| it.contains(char::is_alphanumeric));
    Some(code.map(text::digest).collect::<FxHashSet<_>>()).filter(|it| !it.is_empty())
}

/// Takes out the new parts that only make an old breach smaller.
fn drop_milder(pairing: &mut Pairing<'_>) {
    let is_import = |part: &Part<'_>| part.finding.is_about_import() && !part.finding.is_chain();
    // An import of everything had each name already.
    let whole = pairing.old.iter().filter(|part| part.name == Import::ANY_NAME && !part.is_low());
    let whole: FxHashSet<_> = whole.map(|part| (part.breach(), part.file)).collect();
    pairing.pair_by(
        |old| (old.name == Import::ANY_NAME).then(|| (old.breach(), old.file, old.is_low())),
        |new| is_import(new).then(|| (new.breach(), new.file, new.is_low())),
    );
    pairing.new.retain(|part| !whole.contains(&(part.breach(), part.file)));
    pairing.pair_by(
        |old| is_import(old).then(|| (old.breach(), old.is_low())),
        |new| new.name.is_empty().then(|| (new.breach(), new.is_low())),
    );
    // What has become `low` is not new, though the finding that it was is gone.
    let mut serious =
        pairing.old.iter().filter(|it| !it.is_low()).map(|it| (it.breach(), it.name)).counts();
    for part in std::mem::take(&mut pairing.new) {
        match serious
            .get_mut(&(part.breach(), part.name))
            .filter(|left| part.is_low() && **left > 0)
        {
            Some(left) => *left -= 1,
            None => pairing.new.push(part),
        }
    }
}

/// All imports of a new ring are new parts of it. It is shown from one that the change wrote.
fn keep_closing_imports(parts: &mut Vec<Part<'_>>, before: &Project, after: &Project) {
    fn imports<'p>(project: &'p Project, path: &str) -> &'p [Import] {
        project.tree.file(path).map_or(&[], |file| &lang::imports(&project.tree, file).list)
    }
    let is_written = |part: &Part<'_>| {
        part.dependency().is_some_and(|it| {
            let mut on_line =
                imports(after, &it.file).iter().filter(|import| import.span.line == it.line);
            on_line
                .any(|new| imports(before, &it.file).iter().all(|old| old.digest() != new.digest()))
        })
    };
    let closed = parts.iter().filter(|part| part.finding.is_ring() && is_written(part));
    let closed: FxHashSet<_> = closed.map(|part| std::ptr::from_ref(part.finding)).collect();
    parts.retain(|part| !closed.contains(&std::ptr::from_ref(part.finding)) || is_written(part));
}

/// Some excuses hold only for what was there. Of known couplings, only `keep` accepts further uses.
fn as_new(finding: Finding, before: &Project, after: &Project) -> Finding {
    let Some((excuse, severity)) = finding.excuse.filter(|(it, _)| it.is_for_old_code()) else {
        return finding;
    };
    if excuse != Excuse::KnownCoupling {
        return Finding { severity, ..finding };
    }
    let digest = |project: &Project| {
        let file = project.tree.file(&finding.file).filter(|it| it.path() == finding.file)?;
        project.tree.digest(file, MAX_SOURCE_BYTES)
    };
    // In a file that has not changed, it is a spec or a setting that brought the finding.
    if digest(before).is_some_and(|then| Some(then) == digest(after)) {
        return finding;
    }
    Finding { severity, excuse: Some((Excuse::FurtherUse, severity)), ..finding }
}
