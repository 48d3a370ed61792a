//! The page that an editor opens from a finding's code.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{CodeDescription, Uri};
use parking_lot::Mutex;
use wyx_proto::RuntimeDir;

use super::uri;
use crate::{manual, whole_file};

/// A link must lead to a file, so the rule's section is saved in a runtime folder when first needed.
pub fn link(rule: &str) -> Option<CodeDescription> {
    static SAVED: Mutex<BTreeMap<String, Option<Uri>>> = Mutex::new(BTreeMap::new());
    let mut saved = SAVED.lock();
    let page = saved.entry(rule.into()).or_insert_with(|| Some(uri::of(&save(rule)?)));
    page.clone().map(CodeDescription::new)
}

fn save(rule: &str) -> Option<PathBuf> {
    // All projects share the pages of one build.
    let folder = RuntimeDir::create(Path::new("manual"), crate::BUILD).ok()?;
    let file = folder.path.join(rule).with_extension("md");
    whole_file::write(&file, manual::section(rule)?).ok().map(|()| file)
}
