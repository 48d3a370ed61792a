//! Standard output for a reader that may leave early, as `head` does.

use std::io::{self, ErrorKind, Write};

/// Drops what nobody reads any more, so that a command runs to its end and gives its usual exit code.
pub struct Stdout(pub io::StdoutLock<'static>);

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ignoring_closed_pipe(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        ignoring_closed_pipe(self.0.flush(), ())
    }
}

fn ignoring_closed_pipe<T>(result: io::Result<T>, success: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(success),
        result => result,
    }
}
