//! Letting a write finish before Ctrl-C ends the process.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use parking_lot::Mutex;
use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};

/// What the signal handlers share with [`Deferral`].
#[derive(Clone)]
struct Flags {
    may_end: Arc<AtomicBool>,
    /// The signal that has arrived, or 0.
    pending: Arc<AtomicUsize>,
}

/// While this lives, a signal that asks the process to end has to wait.
pub struct Deferral {
    flags: Flags,
    is_outermost: bool,
}

pub fn defer() -> io::Result<Deferral> {
    static FLAGS: Mutex<Option<Flags>> = Mutex::new(None);
    let mut shared = FLAGS.lock();
    let flags = shared.clone().map_or_else(install_handlers, Ok)?;
    *shared = Some(flags.clone());
    Ok(Deferral { is_outermost: flags.may_end.swap(false, SeqCst), flags })
}

fn install_handlers() -> io::Result<Flags> {
    let flags = Flags { may_end: Arc::new(true.into()), pending: Arc::default() };
    for &signal in TERM_SIGNALS {
        flag::register_usize(signal, flags.pending.clone(), signal as usize)?;
        flag::register_conditional_default(signal, flags.may_end.clone())?;
    }
    Ok(flags)
}

impl Drop for Deferral {
    fn drop(&mut self) {
        if !self.is_outermost {
            return;
        }
        self.flags.may_end.store(true, SeqCst);
        if let signal @ 1.. = self.flags.pending.load(SeqCst) {
            _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}
