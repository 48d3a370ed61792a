//! A map from each input to many numbers, in little more than a byte for each.

use itertools::Itertools;

use super::Input;

/// A look-up decodes one shard, so each should hold few inputs.
const SHARDS: usize = 1024;

/// A shard is packed again when its loose pairs outnumber this, and a share of its packed bytes.
const MIN_LOOSE: usize = 16;
const BYTES_PER_LOOSE: usize = 8;

pub(super) struct Postings(Box<[Shard]>);

#[derive(Default, Clone)]
struct Shard {
    /// For each input in order: its distance from the one before, the length of its list, and that
    /// list, so that a long one can be skipped. A list has each number's distance from the one before.
    /// All are in LEB128.
    packed: Box<[u8]>,
    loose: Vec<(Input, u32)>,
}

impl Default for Postings {
    fn default() -> Postings {
        Postings(vec![Shard::default(); SHARDS].into())
    }
}

fn shard_of(Input(input): Input) -> usize {
    (input >> (u32::BITS - SHARDS.ilog2())) as usize
}

impl Postings {
    pub fn insert(&mut self, input: Input, number: u32) {
        let shard = &mut self.0[shard_of(input)];
        shard.loose.push((input, number));
        if shard.loose.len() > MIN_LOOSE.max(shard.packed.len() / BYTES_PER_LOOSE) {
            shard.pack();
        }
    }

    /// A number may come more than once.
    pub fn get(&self, input: Input) -> impl Iterator<Item = u32> {
        let shard = &self.0[shard_of(input)];
        let list = shard.lists().find(|it| it.0 >= input).filter(|it| it.0 == input);
        let loose = shard.loose.iter().filter(move |it| it.0 == input).map(|it| it.1);
        numbers(list.map_or(&[], |it| it.1)).chain(loose)
    }

    pub fn remove(&mut self, inputs: impl Iterator<Item = Input>) {
        let mut inputs = Vec::from_iter(inputs);
        inputs.sort_unstable();
        for alike in inputs.chunk_by(|a, b| shard_of(*a) == shard_of(*b)) {
            let shard = &mut self.0[shard_of(alike[0])];
            let is_kept = |input: &Input| alike.binary_search(input).is_err();
            shard.loose.retain(|it| is_kept(&it.0));
            shard.packed = packed(shard.lists().filter(|it| is_kept(&it.0)));
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.iter_mut().filter(|it| !it.loose.is_empty()).for_each(Shard::pack);
    }
}

impl Shard {
    fn lists(&self) -> impl Iterator<Item = (Input, &[u8])> {
        let (mut bytes, mut input) = (&*self.packed, 0);
        std::iter::from_fn(move || {
            input += read(&mut bytes)?;
            let length = read(&mut bytes)? as usize;
            Some((Input(input), bytes.split_off(..length)?))
        })
    }

    fn pack(&mut self) {
        let mut loose = std::mem::take(&mut self.loose);
        loose.sort_unstable();
        let pairs = self.lists().flat_map(|(input, list)| numbers(list).map(move |it| (input, it)));
        let (mut bytes, mut lists) = (Vec::with_capacity(self.packed.len()), Vec::new());
        for (input, pairs) in &pairs.merge(loose).dedup().chunk_by(|pair| pair.0) {
            let (start, mut last) = (bytes.len(), 0);
            pairs.for_each(|(_, it)| write(&mut bytes, it - std::mem::replace(&mut last, it)));
            lists.push((input, start..bytes.len()));
        }
        self.packed = packed(lists.into_iter().map(|(input, list)| (input, &bytes[list])));
    }
}

fn packed<'a>(lists: impl Iterator<Item = (Input, &'a [u8])>) -> Box<[u8]> {
    let (mut bytes, mut last) = (Vec::new(), 0);
    for (Input(input), list) in lists {
        write(&mut bytes, input - std::mem::replace(&mut last, input));
        write(&mut bytes, list.len() as u32);
        bytes.extend(list);
    }
    bytes.as_slice().into()
}

fn numbers(mut list: &[u8]) -> impl Iterator<Item = u32> {
    let mut number = 0;
    std::iter::from_fn(move || {
        number += read(&mut list)?;
        Some(number)
    })
}

fn read(bytes: &mut &[u8]) -> Option<u32> {
    leb128::read::unsigned(bytes).ok().map(|number| number as u32)
}

fn write(bytes: &mut Vec<u8>, number: u32) {
    _ = leb128::write::unsigned(bytes, number.into());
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
