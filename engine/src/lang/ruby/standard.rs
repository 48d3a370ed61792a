//! Ruby's own constants and libraries.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::text;

/// Folded, so that each stands for both `require "ostruct"` or `"date"`, and `Date`.
const NAMES: &str = "argf argv array base64 basicobject benchmark bigdecimal binding bundler cgi \
    class comparable complex csv data date datetime delegate digest dir encoding english enumerable \
    enumerator env erb errno etc exception falseclass fiber file fileutils find float forwardable gem \
    hash integer io ipaddr json kernel logger marshal matchdata math method module monitor mutex net \
    nilclass numeric object objectspace open3 openssl openstruct openuri optionparser optparse ostruct \
    pathname pp proc process psych queue random range rational rbconfig regexp resolv ripper rubygems \
    securerandom set shellwords signal simpledelegator singleton socket standarderror string stringio \
    stringscanner strscan struct symbol tempfile thread time timeout tmpdir trueclass tsort uri yaml zlib";

pub fn has(name: &str) -> bool {
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| NAMES.split(' ').collect());
    ALL.contains(&*text::fold(name))
}
