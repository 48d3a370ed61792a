//! The last lines of the text: how much was not judged, and why.

use std::collections::{BTreeMap, BTreeSet};

use wyx_engine::check::{Coverage, Place, Reason};
use wyx_engine::text::{count, inline, list};

const MAX_NAMED: usize = 4;

/// Each group of reasons shares a line.
const LINES: [&[Reason]; 5] = [
    &[Reason::UnreadLanguages],
    &[Reason::UnresolvedImports, Reason::UnreadableFiles],
    &[Reason::ConceptsWithoutDependencies, Reason::ConceptsWithoutSurface],
    &[Reason::FilesWithoutSpec],
    &[Reason::TestFiles, Reason::MinifiedFiles, Reason::Excluded, Reason::NestedRepositories],
];

pub fn lines(coverage: &Coverage) -> impl Iterator<Item = String> {
    LINES.into_iter().filter_map(|reasons| {
        let phrases = reasons.iter().filter_map(|reason| phrase(coverage, *reason));
        let line = Vec::from_iter(phrases).join("; ");
        (!line.is_empty()).then(|| format!("Not judged: {}.", inline(&line)))
    })
}

pub fn places(coverage: &Coverage) -> impl Iterator<Item = &Place> {
    LINES.into_iter().flatten().flat_map(|reason| coverage.places(*reason))
}

fn phrase(coverage: &Coverage, reason: Reason) -> Option<String> {
    let places = Vec::from_iter(coverage.places(reason));
    let number = Some(places.len()).filter(|number| *number > 0)?;
    let counted = |noun| count(number, noun);
    let named = list(places.iter().map(|it| it.concept.as_ref().unwrap_or(&it.path)), MAX_NAMED);
    Some(match reason {
        Reason::UnreadLanguages => format!("the imports of {}", by_language(&places)),
        Reason::UnresolvedImports => format!("{} that could not be resolved", counted("import")),
        Reason::UnreadableFiles => format!("{} that could not be read or parsed", counted("file")),
        Reason::ConceptsWithoutDependencies => {
            format!("what {} with no `dependencies` may use ({named})", counted("concept"))
        }
        Reason::ConceptsWithoutSurface => {
            format!("reach-ins to {} with no surface", counted("concept"))
        }
        Reason::FilesWithoutSpec => {
            format!("what {} under no spec may depend on", counted("source file"))
        }
        Reason::TestFiles => counted("test file"),
        Reason::MinifiedFiles => counted("minified file"),
        Reason::Excluded => format!("{} ({named})", counted("excluded path")),
        Reason::NestedRepositories if number == 1 => format!("1 nested repository ({named})"),
        Reason::NestedRepositories => format!("{number} nested repositories ({named})"),
    })
}

/// "2 Scala files (in Orders) and 1 Elixir file, whose language is not read".
fn by_language(places: &[&Place]) -> String {
    let mut languages = BTreeMap::<_, (usize, BTreeSet<&String>)>::new();
    for place in places {
        let (files, concepts) = languages.entry(place.language.as_deref()).or_default();
        *files += 1;
        concepts.extend(&place.concept);
    }
    let noun = if languages.len() == 1 { "language is" } else { "languages are" };
    let phrases = languages.into_iter().map(|(language, (files, concepts))| {
        let files = count(files, &format!("{} file", language.unwrap_or_default()));
        if concepts.is_empty() {
            files
        } else {
            format!("{files} (in {})", list(concepts, MAX_NAMED))
        }
    });
    format!("{}, whose {noun} not read", list(phrases, usize::MAX))
}
