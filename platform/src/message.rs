//! A message is its length, then that many bytes, so one that was cut short is never mistaken for
//! an answer.

pub const LENGTH_BYTES: usize = 4;

pub fn frame(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

/// How long the whole message is, once its start has arrived.
pub fn framed_length(start: &[u8]) -> Option<usize> {
    Some(LENGTH_BYTES + u32::from_le_bytes(*start.first_chunk()?) as usize)
}
