//! A request's bytes are five fields, each ended by a NUL, then the body.

use std::io::{self, Read};

use wyx_platform::{LENGTH_BYTES, framed_length, path_from_bytes};

use crate::Surroundings;

/// An edit's payload holds the file several times over.
pub const MAX_MESSAGE_BYTES: usize = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// The body is a host's payload.
    Hook,
    /// The same, passed on by another process. The answer is this daemon's project's part alone.
    Forwarded,
    /// The body is a question from a `wyxd` command.
    Query,
}

#[derive(Debug, PartialEq)]
pub struct Request<'a> {
    pub kind: Kind,
    pub surroundings: Surroundings,
    /// The hook's arguments, joined by spaces.
    pub arguments: &'a str,
    pub body: &'a [u8],
}

impl<'a> Request<'a> {
    /// A whole message, with `body` read straight into it.
    pub fn encode(
        kind: Kind,
        surroundings: &Surroundings,
        arguments: &str,
        body: impl Read,
    ) -> io::Result<Vec<u8>> {
        let Surroundings { folder, home, project_dir } = surroundings;
        let kind = match kind {
            Kind::Hook => "hook",
            Kind::Forwarded => "forwarded",
            Kind::Query => "query",
        };
        let mut message = Vec::with_capacity(16 << 10);
        message.extend([0; LENGTH_BYTES]);
        for field in [
            kind.as_ref(),
            folder.as_os_str(),
            home.as_os_str(),
            project_dir.as_os_str(),
            arguments.as_ref(),
        ] {
            message.extend(field.as_encoded_bytes());
            message.push(0);
        }
        body.take(MAX_MESSAGE_BYTES as u64).read_to_end(&mut message)?;
        if message.len() > MAX_MESSAGE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let length = (message.len() - LENGTH_BYTES) as u32;
        message[..LENGTH_BYTES].copy_from_slice(&length.to_le_bytes());
        Ok(message)
    }

    pub fn decode(message: &'a [u8]) -> Option<Request<'a>> {
        let mut fields =
            message.get(LENGTH_BYTES..framed_length(message)?)?.splitn(6, |byte| *byte == 0);
        let kind = match fields.next()? {
            b"hook" => Kind::Hook,
            b"forwarded" => Kind::Forwarded,
            _ => Kind::Query,
        };
        let mut path = || Some(path_from_bytes(fields.next()?));
        let surroundings = Surroundings { folder: path()?, home: path()?, project_dir: path()? };
        Some(Request {
            kind,
            surroundings,
            arguments: str::from_utf8(fields.next()?).ok()?,
            body: fields.next()?,
        })
    }
}
