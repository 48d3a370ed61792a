//! Markdown pages, taken apart so that tests can hold their examples to the product.

use std::fs;
use std::path::PathBuf;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use wyx_engine::spec::{Kind, Spec};

#[derive(Default)]
pub struct Page {
    pub path: PathBuf,
    pub text: String,
    pub links: Vec<String>,
    pub spans: Vec<String>,
    /// Each with its language.
    pub blocks: Vec<(String, String)>,
    pub paragraphs: Vec<String>,
    /// With their markup.
    pub headings: Vec<String>,
}

impl Page {
    pub fn read(path: PathBuf) -> Page {
        let text = fs::read_to_string(&path).unwrap();
        let mut page = Page { path, text: text.clone(), ..Page::default() };
        let mut is_code = false;
        let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        for (event, range) in Parser::new_ext(&text, options).into_offset_iter() {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string())
                }
                Event::Start(Tag::Paragraph | Tag::Item) => {
                    page.paragraphs.push(text[range].into())
                }
                Event::Start(Tag::Heading { .. }) => page.headings.push(text[range].into()),
                Event::Code(code) => page.spans.push(code.into_string()),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                    page.blocks.push((language.into_string(), String::new()));
                    is_code = true;
                }
                Event::Text(code) if is_code => page.blocks.last_mut().unwrap().1.push_str(&code),
                Event::End(TagEnd::CodeBlock) => is_code = false,
                _ => {}
            }
        }
        page
    }
}

/// The first word of each line under `## heading` that starts with `marker`.
fn shown<'a>(text: &'a str, heading: &str, marker: &str) -> Vec<&'a str> {
    let body = text.split("\n## ").filter_map(|part| part.strip_prefix(heading));
    let lines = body.flat_map(str::lines).filter_map(|line| line.strip_prefix(marker));
    lines.map(|line| line.split([' ', ':']).next().unwrap().trim_matches('`')).collect()
}

pub fn assert_parses_into_what_it_shows(text: &str) {
    let is_titled = |kind: &Kind| text.starts_with(&format!("# {}: ", kind.word()));
    let spec = Spec::parse(Kind::ALL.into_iter().find(is_titled).unwrap().file_name(), text);
    assert_eq!(Some(&*spec.name), text.split([' ', '\n']).nth(2));
    assert_eq!(spec.sections.len(), text.matches("\n## ").count(), "{text}");

    let public = spec.public_files.unwrap_or_default();
    let lists = [
        (&spec.actions, "actions", "### "),
        (&spec.stages, "stages", "### "),
        (&public, "public files", "- "),
        (&spec.owns, "owns", "- "),
    ];
    for (items, heading, marker) in lists {
        let read: Vec<_> = items.iter().map(|item| &*item.text).collect();
        assert_eq!(read, shown(text, heading, marker));
    }
    let declared = spec.dependencies.unwrap_or_default();
    for (entries, heading) in [(declared, "dependencies"), (spec.couplings, "known coupling")] {
        let read: Vec<_> = entries.iter().map(|entry| &*entry.head).collect();
        assert_eq!(read, shown(text, heading, "- "));
    }

    let syncs: Vec<_> = spec.syncs.iter().map(|sync| &*sync.name).collect();
    assert_eq!(
        syncs,
        shown(text, "sync:", " ").into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>()
    );
    assert_eq!(spec.routes.iter().map(|route| &*route.sync).collect::<Vec<_>>(), syncs);
    let timings: Vec<_> = spec.syncs.iter().map(|sync| &*sync.timing).collect();
    assert_eq!(timings, shown(text, "sync:", "timing: "));
    let files = spec.syncs.iter().flat_map(|sync| &sync.files).map(|file| &*file.text);
    assert_eq!(files.collect::<Vec<_>>(), shown(text, "sync:", "file: "));
    let steps = spec.syncs.iter().flat_map(|sync| &sync.flow).count();
    assert_eq!(steps, text.matches(" → ").count() * usize::from(!syncs.is_empty()));
}
