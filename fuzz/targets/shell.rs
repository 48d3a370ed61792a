//! Any text is a shell command that names some files or none.
#![no_main]

libfuzzer_sys::fuzz_target!(|script: &str| {
    let files = wyx_engine::hook::files_in_script(script, "/project".as_ref());
    assert!(files.iter().all(|file| file.is_absolute()));
});
