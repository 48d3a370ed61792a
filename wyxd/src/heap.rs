//! Fitting the system's allocator to a short run, and to a long one.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's, but a block that shrinks is moved. Cut in place, a parser's buffer leaves a hole
/// for each file that no later buffer fits in.
struct Compacting;

#[global_allocator]
static ALLOCATOR: Compacting = Compacting;

// SAFETY: every block comes from `System` and goes back to it with its own layout.
unsafe impl GlobalAlloc for Compacting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for `size`, and both blocks hold that many bytes.
        unsafe {
            if size >= layout.size() {
                return System.realloc(block, layout, size);
            }
            let moved = System.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size);
                System.dealloc(block, layout);
            }
            moved
        }
    }
}

/// For a process that is about to exit: a heap that shrinks after each file only has to grow again.
pub fn keep_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for option in [libc::M_TOP_PAD, libc::M_MMAP_THRESHOLD] {
        // SAFETY: `mallopt` has no preconditions.
        unsafe { libc::mallopt(option, 8 << 20) };
    }
}

/// For the daemon. By itself, glibc keeps twice its largest buffer free in each thread's heap, out
/// of the reach of [`release_free_memory`].
pub fn keep_little_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` has no preconditions.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 512 << 10);
    }
}

/// Hands the memory of finished parses back to the system.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` has no preconditions.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Under `ulimit -v`, what threads only reserve counts too: a parser's stack each and, with glibc,
/// an arena of 64 MiB. So there are fewer of both.
///
/// # Safety
/// There must be no other thread.
pub unsafe fn fit_address_space() {
    const BYTES_PER_WORKER: libc::rlim_t = 1 << 30;
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: the pointer is to one `rlimit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    if limit.rlim_cur == libc::RLIM_INFINITY {
        return;
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let workers = ((limit.rlim_cur / BYTES_PER_WORKER) as usize).clamp(1, cores);
    // SAFETY: the caller has no other thread, and `mallopt` has no preconditions.
    unsafe {
        std::env::set_var("RAYON_NUM_THREADS", workers.to_string());
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}
