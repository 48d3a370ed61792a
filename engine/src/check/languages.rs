//! The languages and frameworks whose imports are not read.

use crate::rules::Unjudged;
use crate::tree::Dir;
use crate::{lang, path};

/// An entry for the folder, if it holds specs and what `unplugin-auto-import` writes.
pub fn auto_imports(dir: &Dir) -> Option<Unjudged> {
    let file = dir.file("auto-imports.d.ts")?;
    let cause = "the code here may use functions and components without an import";
    (!dir.specs_below().is_empty())
        .then(|| Unjudged::at_import(file.path(), 1, "auto-imports", cause))
}

/// The file's language, if it is source code whose imports are not read.
pub fn unread(path: &str) -> Option<String> {
    if lang::is_readable(path) || path.ends_with(".gradle.kts") {
        return None;
    }
    let extension = path::extension(path);
    let unnamed = || lang::is_source(path).then(|| format!(".{extension}"));
    name(extension).map(String::from).or_else(unnamed)
}

/// An extension that several languages use, or that data files share, has no name here.
fn name(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "adb" | "ads" => "Ada",
        "asm" => "Assembly",
        "cppm" | "ixx" => "C++ module",
        "cbl" | "cob" => "COBOL",
        "clj" | "cljc" | "cljs" => "Clojure",
        "coffee" => "CoffeeScript",
        "cr" => "Crystal",
        "pxd" | "pyx" => "Cython",
        "d" => "D",
        "ex" | "exs" => "Elixir",
        "elm" => "Elm",
        "el" => "Emacs Lisp",
        "erl" | "hrl" => "Erlang",
        "fs" | "fsi" | "fsx" => "F#",
        "f" | "f77" | "f90" | "f95" | "f03" | "f08" | "F90" => "Fortran",
        "gd" => "GDScript",
        "gleam" => "Gleam",
        "gjs" | "gts" => "Glimmer",
        "groovy" => "Groovy",
        "hack" => "Hack",
        "haml" => "Haml",
        "hs" | "lhs" => "Haskell",
        "hx" => "Haxe",
        "idr" => "Idris",
        "jl" => "Julia",
        "kts" => "Kotlin script",
        "lean" => "Lean",
        "lisp" => "Lisp",
        "lua" | "luau" => "Lua",
        "marko" => "Marko",
        "mojo" => "Mojo",
        "nim" => "Nim",
        "mm" => "Objective-C++",
        "ml" | "mli" => "OCaml",
        "odin" => "Odin",
        "dpr" | "pas" => "Pascal",
        "pl" | "pm" => "Perl",
        "purs" => "PureScript",
        "qml" => "QML",
        "r" | "R" => "R",
        "rkt" => "Racket",
        "raku" | "rakumod" => "Raku",
        "cshtml" | "razor" => "Razor",
        "scala" => "Scala",
        "scm" => "Scheme",
        "slim" => "Slim",
        "sol" => "Solidity",
        "sml" => "Standard ML",
        "swift" => "Swift",
        "sv" => "SystemVerilog",
        "tcl" => "Tcl",
        "vala" => "Vala",
        "vhdl" => "VHDL",
        "vb" => "Visual Basic",
        "zig" => "Zig",
        _ => return None,
    })
}
