//! The headers of the C and C++ libraries, of POSIX and of Windows.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// Each is `NAME.h` in C, and most are `cNAME` in C++.
const C_HEADERS: &str = "assert complex ctype errno fenv float inttypes iso646 limits locale math \
    setjmp signal stdalign stdarg stdatomic stdbit stdbool stdckdint stddef stdint stdio stdlib \
    stdnoreturn string tgmath threads time uchar wchar wctype aio alloca dirent dlfcn endian err \
    fcntl fnmatch getopt glob grp iconv ifaddrs io langinfo libgen malloc memory netdb poll process \
    pthread pwd regex sched search semaphore spawn strings syslog termios unistd utime windows winsock2";

const CPP_HEADERS: &str = "algorithm any array atomic barrier bit bitset charconv chrono codecvt \
    compare complex concepts condition_variable coroutine deque exception execution expected \
    filesystem flat_map flat_set format forward_list fstream functional future generator \
    initializer_list iomanip ios iosfwd iostream istream iterator latch limits list locale map mdspan \
    memory memory_resource mutex new numbers numeric optional ostream print queue random ranges ratio \
    regex scoped_allocator semaphore set shared_mutex source_location span spanstream sstream stack \
    stacktrace stdexcept stdfloat stop_token streambuf string string_view syncstream system_error \
    thread tuple type_traits typeindex typeinfo unordered_map unordered_set utility valarray variant \
    vector version";

pub fn has(header: &str) -> bool {
    static C: LazyLock<FxHashSet<&str>> = LazyLock::new(|| C_HEADERS.split(' ').collect());
    static CPP: LazyLock<FxHashSet<&str>> = LazyLock::new(|| CPP_HEADERS.split(' ').collect());
    let plain = header.strip_suffix(".h").or(header.strip_prefix('c'));
    plain.is_some_and(|name| C.contains(name))
        || CPP.contains(header)
        || header == "net/if.h"
        || ["sys/", "arpa/", "netinet/"].iter().any(|folder| header.starts_with(folder))
}
