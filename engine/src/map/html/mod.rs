//! The map as one page that works offline.
//!
//! All views are laid out here, so the page's script only shows them. Its data is JSON, deflated and
//! in Base64, so none of a project's text is ever read as HTML. `page/data.js` has the types.

mod layout;
mod outline;
mod views;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::survey::{Listed, Network, Survey, Tally};
use crate::policy::Severity;
use outline::{Node, Outline};
use views::View;

pub const MARK: &str = r#"<meta name="generator" content="wyx-client map">"#;

/// The lists stop here, so that the page stays small. The counts are always whole.
const MAX_IMPORTS: usize = 80_000;
const MAX_FINDINGS: usize = 5_000;

/// Each is a module that the others import as `wyx/NAME`.
const SCRIPTS: [(&str, &str); 10] = [
    ("curves.js", include_str!("page/curves.js")),
    ("data.js", include_str!("page/data.js")),
    ("dom.js", include_str!("page/dom.js")),
    ("graph.js", include_str!("page/graph.js")),
    ("main.js", include_str!("page/main.js")),
    ("matrix.js", include_str!("page/matrix.js")),
    ("panel.js", include_str!("page/panel.js")),
    ("scene.js", include_str!("page/scene.js")),
    ("search.js", include_str!("page/search.js")),
    ("state.js", include_str!("page/state.js")),
];

#[derive(Serialize)]
struct Atlas<'a> {
    unjudged: usize,
    nodes: &'a [Node<'a>],
    links: Vec<Link>,
    /// By node, for those that can be opened.
    views: Vec<Option<View>>,
    modules: Option<View>,
    findings: Vec<Finding>,
}

/// The imports between two nodes that cannot be opened.
#[derive(Serialize)]
struct Link {
    from: usize,
    to: usize,
    imports: usize,
    #[serde(flatten)]
    tally: Tally,
}

#[derive(Serialize)]
struct Finding {
    node: usize,
    link: Option<usize>,
    rule: String,
    severity: Severity,
    baselined: bool,
    message: String,
}

#[derive(Serialize)]
struct Import<'a> {
    #[serde(flatten)]
    listed: Listed<'a>,
    #[serde(flatten)]
    tally: Tally,
    /// It is among those that would have to go to break some cycle.
    cut: bool,
}

pub fn write(survey: &Survey<'_>, between_modules: &Network) -> Result<String, super::Error> {
    let mut outline = Outline::of(survey);
    let drawn = views::draw(survey, &mut outline, between_modules)?;
    let links = outline.links.iter().map(|link| {
        let mut tally = Tally::default();
        link.imports.iter().for_each(|import| tally.add(survey.imports[*import].tally));
        Link { from: link.from, to: link.to, imports: link.imports.len(), tally }
    });
    let findings = survey.findings.par_iter().take(MAX_FINDINGS).map(|found| {
        let diagnostic = found.diagnostic(survey.project);
        Finding {
            node: outline.node_of(survey, found),
            link: found.import.and_then(|import| outline.link_of[import]),
            rule: diagnostic.rule,
            severity: diagnostic.severity,
            baselined: diagnostic.baselined,
            message: diagnostic.message,
        }
    });
    let atlas = Atlas {
        unjudged: survey.unjudged,
        nodes: &outline.nodes,
        links: links.collect(),
        views: drawn.folders,
        modules: drawn.modules,
        findings: findings.collect(),
    };

    let most = most_per_link(&Vec::from_iter(outline.links.iter().map(|it| it.imports.len())));
    let imports = outline.links.iter().map(|link| {
        let rank = |it: &&usize| {
            let tally = survey.imports[**it].tally;
            (tally.findings == 0, tally.baselined == 0, !drawn.cut.contains(*it))
        };
        Vec::from_iter(link.imports.iter().sorted_by_key(rank).take(most).map(|it| {
            let import = &survey.imports[*it];
            Import { listed: import.listed(), tally: import.tally, cut: drawn.cut.contains(it) }
        }))
    });
    let imports = Vec::from_iter(imports);
    let (atlas, imports) = rayon::join(|| packed(&atlas), || packed(&imports));
    let (atlas, imports) = (atlas?, imports?);

    let scripts = SCRIPTS.map(|(name, text)| {
        format!(r#""wyx/{name}": "data:text/javascript;base64,{}""#, BASE64_STANDARD.encode(text))
    });
    Ok(format!(
        include_str!("page/page.html"),
        mark = MARK,
        style = include_str!("page/style.css"),
        scripts = scripts.join(",\n"),
        atlas = atlas,
        imports = imports,
    ))
}

/// How many imports of each link fit into [`MAX_IMPORTS`]. It is at least one.
fn most_per_link(sizes: &[usize]) -> usize {
    let mut room = MAX_IMPORTS;
    for (size, left) in sizes.iter().sorted().zip((1..=sizes.len()).rev()) {
        if size * left > room {
            return (room / left).max(1);
        }
        room -= size;
    }
    usize::MAX
}

fn packed(value: &impl Serialize) -> serde_json::Result<String> {
    let deflated = miniz_oxide::deflate::compress_to_vec_zlib(&serde_json::to_vec(value)?, 6);
    Ok(BASE64_STANDARD.encode(deflated))
}
