//! Where a name ends.

static IS_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

#[inline(always)]
pub fn is_word(byte: u8) -> bool {
    IS_WORD[byte as usize]
}

/// The name or keyword that `text` starts with.
#[inline(always)]
pub fn first_word(text: &str) -> &str {
    let (bytes, mut length) = (text.as_bytes(), 0);
    // Sixteen bytes at once, since the end of a word is too irregular for a branch to predict.
    if let Some(start) = bytes.first_chunk() {
        const EACH: u128 = u128::MAX / 255;
        let start = u128::from_le_bytes(*start);
        let ascii = start & (EACH * 0x7f);
        // Sets the top bit of each byte that is in the range.
        let within = |bytes: u128, low: u8, high: u8| {
            (bytes + EACH * u128::from(0x80 - low)) & !(bytes + EACH * u128::from(0x7f - high))
        };
        let letters = within(ascii | (EACH * 0x20), b'a', b'z');
        let word = letters | within(ascii, b'0', b'9') | within(ascii, b'_', b'_') | start;
        length = (!word & (EACH * 0x80)).trailing_zeros() as usize / 8;
    }
    while length < bytes.len() && is_word(bytes[length]) {
        length += 1;
    }
    &text[..length]
}
