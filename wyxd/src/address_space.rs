//! Staying within `ulimit -v`, where what threads only reserve counts too: a parser's stack each
//! and, with glibc, an arena of 64 MiB.

use wyx_platform::address_space_limit as limit;

const BYTES_PER_WORKER: u64 = 1 << 30;

/// How many threads to have, from one to `most`, if each is to have `bytes_each` of address space.
pub fn threads(bytes_each: u64, most: usize) -> usize {
    limit().map_or(most, |limit| (limit / bytes_each).clamp(1, most as u64) as usize)
}

/// Under a limit, makes rayon start fewer threads and has all threads share one arena.
///
/// # Safety
/// There must be no other thread.
pub unsafe fn fit_workers() {
    if limit().is_none() {
        return;
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // SAFETY: the caller has no other thread.
    unsafe { std::env::set_var("RAYON_NUM_THREADS", threads(BYTES_PER_WORKER, cores).to_string()) };
    wyx_platform::share_one_arena();
}
