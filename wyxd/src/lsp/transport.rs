//! Reading the editor's messages. `lsp_server`'s own reader cannot go on after a broken one: it does
//! not find the next header, and it allocates whatever length a header claims.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver};

use lsp_server::Message;
use wyx_engine::text::MIB;

const MAX_MESSAGE_BYTES: u64 = 256 * MIB;

const LENGTH_HEADER: &str = "content-length:";

/// Each message, or why it was skipped, until the input ends.
pub fn read_in_background() -> Receiver<Result<Message, String>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| read(&mut input)).all(|message| sender.send(message).is_ok())
    });
    receiver
}

fn read(input: &mut impl BufRead) -> Option<Result<Message, String>> {
    let (mut length, mut bytes) = (None, Vec::new());
    loop {
        bytes.clear();
        input.read_until(b'\n', &mut bytes).ok().filter(|count| *count > 0)?;
        let line = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
        // What is left of a broken message may stand before the header.
        match line.rsplit_once(LENGTH_HEADER) {
            Some((_, number)) => length = number.trim().parse::<u64>().ok(),
            None if line.trim().is_empty() => break,
            None => {}
        }
    }
    let Some(length) = length.filter(|length| *length <= MAX_MESSAGE_BYTES) else {
        let limit = MAX_MESSAGE_BYTES / MIB;
        return Some(Err(format!("it has no `Content-Length` within the limit of {limit} MiB")));
    };
    bytes.clear();
    input.take(length).read_to_end(&mut bytes).ok()?;
    // Neovim sends the bytes of a buffer as they are.
    Some(serde_json::from_str(&String::from_utf8_lossy(&bytes)).map_err(|error| error.to_string()))
}
