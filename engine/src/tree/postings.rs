//! A map from each input to many numbers, in little more than a byte for each.

use itertools::Itertools;

use super::Input;

/// A look-up decodes one shard, so each should hold few inputs.
const SHARDS: usize = 1024;

/// A shard is packed again when its loose pairs outnumber this, and a share of its packed bytes.
const MIN_LOOSE: usize = 16;
const BYTES_PER_LOOSE: usize = 8;

pub(super) struct Postings(Box<[Shard]>);

/// A pair is an input in the high half of a `u64`, and a number in the low half.
#[derive(Default, Clone)]
struct Shard {
    /// Sorted pairs, each as its distance from the one before, in LEB128.
    packed: Box<[u8]>,
    loose: Vec<u64>,
}

impl Default for Postings {
    fn default() -> Postings {
        Postings(vec![Shard::default(); SHARDS].into())
    }
}

fn shard_of(Input(input): Input) -> usize {
    (input >> (u32::BITS - SHARDS.ilog2())) as usize
}

fn input_of(pair: u64) -> Input {
    Input((pair >> u32::BITS) as u32)
}

impl Postings {
    pub fn insert(&mut self, input: Input, number: u32) {
        let shard = &mut self.0[shard_of(input)];
        shard.loose.push(u64::from(input.0) << u32::BITS | u64::from(number));
        if shard.loose.len() > MIN_LOOSE.max(shard.packed.len() / BYTES_PER_LOOSE) {
            shard.pack(|_| true);
        }
    }

    /// A number may come more than once.
    pub fn get(&self, input: Input) -> impl Iterator<Item = u32> {
        let shard = &self.0[shard_of(input)];
        let packed = shard.unpacked().take_while(move |pair| input_of(*pair) <= input);
        let pairs = packed.chain(shard.loose.iter().copied());
        pairs.filter(move |pair| input_of(*pair) == input).map(|pair| pair as u32)
    }

    pub fn remove(&mut self, inputs: impl Iterator<Item = Input>) {
        let mut inputs = Vec::from_iter(inputs);
        inputs.sort_unstable();
        for alike in inputs.chunk_by(|a, b| shard_of(*a) == shard_of(*b)) {
            self.0[shard_of(alike[0])].pack(|input| alike.binary_search(&input).is_err());
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.iter_mut().filter(|it| !it.loose.is_empty()).for_each(|it| it.pack(|_| true));
    }
}

impl Shard {
    fn unpacked(&self) -> impl Iterator<Item = u64> {
        let (mut bytes, mut pair) = (&*self.packed, 0);
        std::iter::from_fn(move || {
            pair += leb128::read::unsigned(&mut bytes).ok()?;
            Some(pair)
        })
    }

    fn pack(&mut self, is_kept: impl Fn(Input) -> bool) {
        let mut loose = std::mem::take(&mut self.loose);
        loose.sort_unstable();
        let (mut bytes, mut last) = (Vec::with_capacity(self.packed.len() + 4 * loose.len()), 0);
        for pair in self.unpacked().merge(loose).dedup().filter(|pair| is_kept(input_of(*pair))) {
            _ = leb128::write::unsigned(&mut bytes, pair - std::mem::replace(&mut last, pair));
        }
        self.packed = bytes.as_slice().into();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_holds_what_a_set_of_pairs_would() {
        let mut rng = fastrand::Rng::with_seed(1);
        let inputs = [0, 1, 2, 1 << 21, 1 << 31, u32::MAX].map(Input);
        let (mut postings, mut expected) = (Postings::default(), BTreeSet::new());
        for step in 0..3_000 {
            let input = inputs[rng.usize(..inputs.len())];
            let number = [0, rng.u32(..200), rng.u32(..), u32::MAX][rng.usize(..4)];
            if step % 400 == 399 {
                postings.remove([input].into_iter());
                expected.retain(|(other, _)| *other != input);
            } else {
                postings.insert(input, number);
                expected.insert((input, number));
            }
            let found = inputs.iter().flat_map(|it| postings.get(*it).map(|number| (*it, number)));
            assert_eq!(BTreeSet::from_iter(found), expected);
        }
    }
}
