//! Any text is a spec of each kind, and none of it gets out of its quotation.
#![no_main]

use wyx_engine::spec::{Kind, Spec, quote};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = wyx_engine::text::decode(bytes.into());
    for kind in Kind::ALL {
        let spec = Spec::parse(&format!("cart/{}", kind.file_name()), &text);
        spec.lists_as_public("cart/api/index.ts");
        let mut quoted = String::new();
        quote::boundaries(&mut quoted, &spec, "");
        assert!(!quoted.contains(|c: char| c.is_control() && !"\n\t".contains(c)));
        // A blank line, the path, and at most four headings.
        assert!(quoted.lines().filter(|line| !line.starts_with('>')).count() <= 6);
    }
});
