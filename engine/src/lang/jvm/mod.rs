//! What Java and Kotlin share, since each sees the other's packages.

mod elsewhere;
pub mod javadoc;
mod members;
mod package;
mod resolve;

pub use members::members_used;
pub use resolve::{package_name, resolve};

use super::reader::{Dialect, TokenRange, Tokens, header, is_capitalised};
use super::{Import, Target, test_code};
use crate::path;
use crate::tree::{Dir, File, NameIndex, NameKey, Tree};
use package::Package;

/// The forms of an import, beside the plain one. A wildcard's names are the simple names that the
/// file uses and does not declare or import by themselves. An extension's name starts with a dot.
pub const STATIC: u8 = 1;
pub const IN_PLACE: u8 = 2;
/// `Class.forName` with anything but a literal.
pub const COMPUTED: u8 = 3;
/// The `package` line of a Java file in another package's folder. It acts as a wildcard.
pub const OWN_PACKAGE: u8 = 4;
/// Any other `package` line. It acts as one for the package's types in other folders.
pub const SPLIT_PACKAGE: u8 = 5;

/// A file's simple names are copied for each wildcard. Past this many bytes, a wildcard is not
/// judged.
pub const MAX_WILDCARD_BYTES: usize = 4 << 20;

/// Among a wildcard's names, this starts that of a call which is likelier to mean the library's function.
pub const COMMON_CALL: &str = "?";

/// A Kotlin file declares its package, and each top-level name in that. A Java file is named for the
/// type that others can import, so it is not read until a type of that name is sought.
pub static DECLARATIONS: NameIndex = NameIndex::new(
    |path| matches!(path::extension(path), "java" | "kt"),
    |tree, file| match file.name().strip_suffix(".java") {
        Some(stem) => vec![stem_key(stem)],
        None => super::declared(tree, file),
    },
);

fn stem_key(stem: &str) -> NameKey {
    NameKey::of(".java").child(stem)
}

/// Empty if the file names none.
pub fn package_of<'t>(tree: &Tree, file: &'t File) -> &'t str {
    let dialect = if file.name().ends_with(".kt") { Dialect::Kotlin } else { Dialect::Java };
    header::package(tree, file, dialect)
}

pub fn siblings_used<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Vec<Target<'a>> {
    if import.form != SPLIT_PACKAGE {
        return Vec::new();
    }
    let package = import.specifier().trim_end_matches(['.', '*']);
    Package::seen_from(tree, from, package).used_in_own_folder(import)
}

/// The folders of the file's package, and then those of the packages around it.
pub fn package_folders<'t>(tree: &'t Tree, file: &File) -> Vec<&'t Dir> {
    let package = package_of(tree, file);
    let ends = package.rmatch_indices('.').map(|(at, _)| at);
    let ends = std::iter::once(package.len()).chain(ends).take(resolve::MAX_SEGMENTS);
    ends.flat_map(|end| Package::seen_from(tree, file.path(), &package[..end]).folders().to_vec())
        .collect()
}

/// `name` as an import in another package writes it.
pub fn qualified(tree: &Tree, file: &File, name: &str) -> String {
    match package_of(tree, file) {
        "" => name.into(),
        package => format!("{package}.{name}"),
    }
}

/// Test code is in a test source set or, outside any set, has a name that Surefire or Failsafe runs.
pub fn is_test(path: &str) -> bool {
    if let Some(set) = test_code::source_set(path) {
        return test_code::is_test_set(path::name(set));
    }
    let stem = path::stem(path);
    stem.ends_with("Test")
        || stem.ends_with("Tests")
        || stem.strip_suffix("IT").is_some_and(|rest| rest.ends_with(char::is_lowercase))
        || stem.strip_prefix("Test").is_some_and(is_capitalised)
}

/// The packages of the JDK. Others under `javax`, such as `javax.persistence`, are libraries.
const STANDARD_ROOTS: &str = "java jdk sun com.sun.management com.sun.net.httpserver com.sun.nio \
    com.sun.source com.sun.tools javax.accessibility javax.annotation.processing javax.crypto \
    javax.imageio javax.lang.model javax.management javax.naming javax.net javax.print javax.rmi.ssl \
    javax.script javax.security.auth javax.security.cert javax.security.sasl javax.smartcardio \
    javax.sound javax.sql javax.swing javax.tools javax.transaction.xa javax.xml org.ietf.jgss \
    org.w3c.dom org.xml.sax";

/// These have been libraries since Java 11.
const REMOVED_ROOTS: [&str; 3] = ["javax.xml.bind", "javax.xml.soap", "javax.xml.ws"];

pub fn is_standard(package: &str) -> bool {
    let is_within = |root| {
        package.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    STANDARD_ROOTS.split(' ').any(is_within) && !REMOVED_ROOTS.into_iter().any(is_within)
}

/// The tokens, the path and the form of the `Class.forName(…)` whose dotted name is `name`, if it is that.
/// `inner` is what stands before an inner class in a literal. Any other `$` opens a template's hole.
pub fn class_for_name<'a>(
    tokens: &Tokens<'a>,
    name: TokenRange,
    inner: &str,
) -> Option<(TokenRange, Vec<&'a str>, u8)> {
    let bracket = name.end;
    if tokens.text_before(bracket) != "forName" || tokens.text(bracket.wrapping_sub(3)) != "Class" {
        return None;
    }
    let call = name.start..tokens.after(bracket).min(tokens.len());
    let is_whole = matches!(tokens.kind(bracket + 2), b')' | b',');
    let literal = tokens.string(bracket + 1).filter(|_| is_whole);
    let path = literal.map(|it| Vec::from_iter(it.split(inner).flat_map(|it| it.split('.'))));
    Some(match path.filter(|path| !path.iter().any(|it| it.contains(['$', '"']))) {
        Some(path) => (call, path, IN_PLACE),
        None => (call, vec!["Class", "forName"], COMPUTED),
    })
}
