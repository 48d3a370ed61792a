//! Where the values of slots are kept, so that the tree need not know the types of the layers above.

use std::any::Any;
use std::sync::OnceLock;

/// A slot's identity is the address of its `static`, so it must take up room.
pub(super) struct SlotId(#[expect(dead_code)] u8);

impl SlotId {
    pub const fn new() -> SlotId {
        SlotId(0)
    }
}

/// One value for each slot that was used. Reading takes no lock, and an empty store takes no room.
#[derive(Default)]
pub(super) struct Store(OnceLock<Box<Cell<dyn Any + Send + Sync>>>);

struct Cell<T: ?Sized> {
    slot: &'static SlotId,
    next: Store,
    value: T,
}

impl Store {
    /// The slot's value, which starts as its default.
    pub fn get<T: Any + Send + Sync + Default>(&self, slot: &'static SlotId) -> &T {
        let new = || Box::new(Cell { slot, next: Store::default(), value: T::default() });
        let cell = self.0.get_or_init(|| new());
        cell.value_of(slot).unwrap_or_else(|| cell.next.get(slot))
    }

    /// The same, if the slot has been used.
    pub fn find<T: Any>(&self, slot: &SlotId) -> Option<&T> {
        let cell = self.0.get()?;
        cell.value_of(slot).or_else(|| cell.next.find(slot))
    }
}

impl Cell<dyn Any + Send + Sync> {
    fn value_of<T: Any>(&self, slot: &SlotId) -> Option<&T> {
        std::ptr::eq(self.slot, slot).then(|| self.value.downcast_ref())?
    }
}
