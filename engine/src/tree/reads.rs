//! Recording what a computation reads from a tree.
//!
//! Every look-up notes its [`Input`] for the computation that is being recorded on this thread, so
//! a resolver gets reverse edges without describing what it depends on.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};

use internment::ArcIntern;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Input, Tree};

/// A cached result with this few inputs passes them on, which takes less room than a reference.
const MAX_INLINED_INPUTS: usize = 4;

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Recording {
    inputs: Vec<Input>,
    shared: Vec<Reads>,
    has_texts: bool,
}

/// What one computation read. Equal sets are stored once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reads(ArcIntern<ReadSet>);

#[derive(PartialEq, Eq, Hash)]
struct ReadSet {
    /// Stands for the inputs or, with a question, for its answer.
    id: u64,
    inputs: Box<[Input]>,
    /// What the cached results that it used had read.
    shared: Box<[Reads]>,
    /// Whether it read any file's text, which can change within one layout.
    has_texts: bool,
    question: Option<Box<Question>>,
}

/// Gives the digest of an answer about a subject, such as a folder, and a detail, such as a name.
pub type Ask = fn(&Tree, &str, &str) -> u64;

struct Question {
    ask: &'static Query,
    subject: Box<str>,
    detail: Box<str>,
}

/// A question that many results depend on. When what it read changes, it is asked again, and they
/// are affected only if the answer differs. So a new script in `package.json` affects nothing.
pub struct Query {
    pub name: &'static str,
    pub ask: Ask,
}

impl Question {
    fn key(&self) -> (&str, &str, &str) {
        (self.ask.name, &self.subject, &self.detail)
    }
}

impl PartialEq for Question {
    fn eq(&self, other: &Question) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Question {}

impl Hash for Question {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// A digest of any value, for the answer to a [`Query`].
pub fn digest_of(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Puts the outer recording back, also after a panic.
struct Restore(Option<Recording>);

impl Drop for Restore {
    fn drop(&mut self) {
        RECORDING.set(self.0.take());
    }
}

fn recorded<T>(work: impl FnOnce() -> T) -> (T, Recording) {
    let _outer = Restore(RECORDING.replace(Some(Recording::default())));
    let result = work();
    let mut recording = RECORDING.take().unwrap_or_default();
    recording.inputs.sort_unstable();
    recording.inputs.dedup();
    recording.shared.sort_unstable_by_key(Reads::id);
    recording.shared.dedup();
    (result, recording)
}

/// Runs `work`, which must stay on this thread, and returns what it read.
pub fn record<T>(work: impl FnOnce() -> T) -> (T, Reads) {
    let (result, recording) = recorded(work);
    let shared_ids: Vec<u64> = recording.shared.iter().map(Reads::id).collect();
    (result, Reads::new(digest_of((&recording.inputs, shared_ids)), recording, None))
}

/// Leaves what `work` reads out of the recording. The caller answers for it in another way.
pub fn unrecorded<T>(work: impl FnOnce() -> T) -> T {
    if !is_recording() {
        return work();
    }
    let _outer = Restore(RECORDING.take());
    work()
}

pub(super) fn is_recording() -> bool {
    RECORDING.with_borrow(Option::is_some)
}

fn note_with(add: impl FnOnce(&mut Recording)) {
    RECORDING.with_borrow_mut(|recording| recording.as_mut().map(add));
}

pub(super) fn note(input: impl FnOnce() -> Input) {
    note_with(|recording| recording.inputs.push(input()));
}

pub(super) fn note_text(path: &str) {
    note_with(|recording| {
        recording.inputs.push(Input::text(path));
        recording.has_texts = true;
    });
}

pub(super) fn note_declaration(input: Input) {
    note_with(|recording| {
        recording.inputs.extend([input, Input::DECLARATIONS]);
        recording.has_texts = true;
    });
}

impl Reads {
    fn new(id: u64, recording: Recording, question: Option<Box<Question>>) -> Reads {
        let Recording { inputs, shared, has_texts } = recording;
        let (inputs, shared) = (inputs.into(), shared.into());
        Reads(ArcIntern::new(ReadSet { id, inputs, shared, has_texts, question }))
    }

    pub(super) fn of_query(tree: &Tree, ask: &'static Query, subject: &str, detail: &str) -> Reads {
        let (answer, recording) = recorded(|| (ask.ask)(tree, subject, detail));
        let question = Question { ask, subject: subject.into(), detail: detail.into() };
        Reads::new(digest_of((&question, answer)), recording, Some(Box::new(question)))
    }

    /// The same query's reads in another snapshot. `None` if these are not a query's.
    pub(super) fn asked_again(&self, tree: &Tree) -> Option<Reads> {
        let question = self.0.question.as_ref()?;
        Some(tree.answer(question.ask, &question.subject, &question.detail))
    }

    /// Adds them to the recording on this thread, as if the cached result had been computed now.
    pub(super) fn replay(&self) {
        let ReadSet { inputs, shared, has_texts, question, .. } = &*self.0;
        note_with(|recording| {
            recording.has_texts |= has_texts;
            if question.is_none() && inputs.len() + shared.len() <= MAX_INLINED_INPUTS {
                recording.inputs.extend(inputs);
                recording.shared.extend_from_slice(shared);
            } else if recording.shared.last() != Some(self) {
                recording.shared.push(self.clone());
            }
        });
    }

    pub(super) fn id(&self) -> u64 {
        self.0.id
    }

    pub(super) fn inputs(&self) -> &[Input] {
        &self.0.inputs
    }

    pub(super) fn shared(&self) -> &[Reads] {
        &self.0.shared
    }

    pub(super) fn has_texts(&self) -> bool {
        self.0.has_texts
    }

    pub(super) fn has_any(&self, inputs: &[Input]) -> bool {
        let (mut seen, mut pending) = (rustc_hash::FxHashSet::default(), Vec::new());
        let mut next = Some(self);
        while let Some(reads) = next {
            if inputs.iter().any(|input| reads.inputs().binary_search(input).is_ok()) {
                return true;
            }
            pending.extend(reads.shared().iter().filter(|it| seen.insert(it.id())));
            next = pending.pop();
        }
        false
    }
}
