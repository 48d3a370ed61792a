//! Finds a file's imports while parsing as little of it as is certain to hold them all.

use ruff_python_ast::Alias;

use super::members::Members;
use super::scan::{Fault, Piece, Scan};
use super::statements::{self, Form, Statement, Statements};
use super::{Code, FROM, depth, references};
use crate::lang::{Import, Imports, Problem};

/// Files up to this size are parsed whole, so that any mistake in them is named.
const SMALL_FILE: usize = 1024;

pub fn read(mut code: Code, scan: &Scan) -> Imports {
    let mut imports = read_statements(&mut code, scan);
    let references = references::read(&mut code, scan, &imports.list);
    if !references.is_empty() {
        imports.list.extend(references);
        imports.list.sort_by_key(|import| import.span.line);
    }
    imports
}

fn read_statements(code: &mut Code, scan: &Scan) -> Imports {
    let mut problem = scan.fault.map(|(offset, fault)| match fault {
        Fault::TooDeep => Problem::too_deep(code.line(offset)),
        Fault::Syntax(cause) => Problem::syntax(code.line(offset), cause),
    });
    if scan.is_too_deep() {
        return Imports::new(Vec::new(), problem);
    }
    if problem.is_none() {
        if code.text.len() > SMALL_FILE && !scan.is_doubtful {
            let (list, is_certain) = from_pieces(code, scan);
            if is_certain {
                return Imports::new(list, problem);
            }
        }
        match from_whole(code, scan) {
            Ok(list) => return Imports::new(list, problem),
            Err(mistake) => problem = Some(mistake),
        }
    }
    // Each piece is parsed by itself, so that a broken one cannot swallow the next.
    let pieces = scan.pieces.iter().map(std::slice::from_ref);
    let texts: Vec<_> = pieces.map(|piece| (piece, Excerpt::of(code.text, piece))).collect();
    let parsed: Vec<_> = texts.iter().map(|(_, excerpt)| depth::parse(&excerpt.text)).collect();
    let mut found = Statements::default();
    for ((pieces, excerpt), parsed) in texts.iter().zip(&parsed) {
        let Some(parsed) = parsed else { continue };
        let known = found.list.len();
        found.extend(parsed.syntax(), &excerpt.text);
        excerpt.place(pieces, &mut found.list[known..]);
    }
    Imports::new(convert(code, scan, &found.list), problem)
}

pub fn from_whole(code: &mut Code, scan: &Scan) -> Result<Vec<Import>, Problem> {
    let parsed = depth::parse(code.text).ok_or_else(|| Problem::too_deep(1))?;
    if let Some(error) = parsed.errors().first() {
        return Err(Problem::syntax(code.line(error.location.start().to_usize()), &error.error));
    }
    Ok(convert(code, scan, &Statements::of(parsed.syntax(), code.text).list))
}

/// The imports in the scanned pieces, and whether that is certain to be what [`from_whole`] gives.
pub fn from_pieces(code: &mut Code, scan: &Scan) -> (Vec<Import>, bool) {
    let excerpt = Excerpt::of(code.text, &scan.pieces);
    let Some(parsed) = depth::parse(&excerpt.text) else { return (Vec::new(), false) };
    let mut found = Statements::of(parsed.syntax(), &excerpt.text);
    excerpt.place(&scan.pieces, &mut found.list);
    (convert(code, scan, &found.list), parsed.has_valid_syntax() && !found.has_aliases())
}

/// Pieces of a file, each on a line of its own.
struct Excerpt {
    text: String,
    starts: Vec<usize>,
}

impl Excerpt {
    fn of(source: &str, pieces: &[Piece]) -> Excerpt {
        let mut text = String::with_capacity(pieces.iter().map(|p| p.range.len() + 1).sum());
        let append = |piece: &Piece| {
            let start = text.len();
            text.extend([&source[piece.range.clone()], "\n"]);
            start
        };
        Excerpt { starts: pieces.iter().map(append).collect(), text }
    }

    /// Turns offsets into the excerpt into offsets into the file.
    fn place(&self, pieces: &[Piece], statements: &mut [Statement]) {
        for statement in statements {
            let index = self.starts.partition_point(|&start| start <= statement.offset) - 1;
            let piece = &pieces[index].range;
            let in_file = |offset: usize| piece.end.min(piece.start + offset - self.starts[index]);
            statement.offset = in_file(statement.offset);
            statement.bytes = in_file(statement.bytes.start)..in_file(statement.bytes.end);
            statement.is_type_only = pieces[index].is_type_only;
        }
    }
}

fn convert(code: &mut Code, scan: &Scan, statements: &[Statement]) -> Vec<Import> {
    let aliases = statements.iter().flat_map(|statement| match statement.form {
        Form::Module(alias) => std::slice::from_ref(alias),
        Form::From(from) => &from.names,
        _ => &[],
    });
    let mut members = Members::of(code.text, scan, aliases);
    let is_init = code.is_init;
    // Other files may do anything with a module that this one re-exports.
    let reexported_names = |alias: &Alias| {
        (is_init || alias.asname.as_deref() == Some(&alias.name)).then_some(Import::ANY_NAME)
    };
    let convert = |statement: &Statement| {
        let mut import = match statement.form {
            Form::Module(alias) => {
                let siblings = members.take_siblings(alias).into_iter();
                let siblings: Vec<String> = siblings.map(|chain| [".", chain].concat()).collect();
                let used = members.used(alias);
                let whole = used.map_or(Some(Import::ANY_NAME), |_| reexported_names(alias));
                let own = whole.into_iter().chain(used.unwrap_or_default().iter().copied());
                Import::new(&alias.name, own.chain(siblings.iter().map(String::as_str)))
            }
            Form::From(from) => {
                let mut names = String::new();
                for alias in from.names.iter().filter(|alias| !alias.name.is_empty()) {
                    names.extend([&alias.name, "\0"]);
                    let Some(used) = members.used(alias) else { continue };
                    for chain in reexported_names(alias).iter().chain(used) {
                        names.extend([&alias.name, ".", chain, "\0"]);
                    }
                }
                Import::new(&statements::specifier(from), names.split_terminator('\0'))
            }
            Form::Literal(name) | Form::Computed(name) => Import::new(name, [Import::ANY_NAME]),
        };
        import.span = code.span(statement.offset, statement.bytes.clone()).into();
        import.is_type_only = statement.is_type_only;
        import.is_computed = matches!(statement.form, Form::Computed(_));
        import.form = if matches!(statement.form, Form::From(_)) { FROM } else { 0 };
        import
    };
    statements.iter().map(convert).filter(is_complete).collect()
}

/// Whether the import is finished, unlike `from a import` or `import a.`.
fn is_complete(import: &Import) -> bool {
    let specifier = import.specifier();
    import.is_computed
        || !specifier.is_empty()
            && !specifier.trim_start_matches('.').ends_with('.')
            && (import.form != FROM || import.names().next().is_some())
}
