//! Keeps a cockpit that is open all day from holding on to memory that it once needed. Only glibc's
//! allocator has to be told.

/// It keeps freed blocks as large as the largest that it has seen, so every index that was once
/// loaded would stay resident. Naming the threshold, at its usual value, stops that.
pub fn return_large_blocks_at_once() {
    #[cfg(target_env = "gnu")]
    #[expect(unsafe_code, reason = "mallopt has no precondition")]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}

/// For after a job that has made many small blocks, such as a walk through history.
pub fn return_small_blocks() {
    #[cfg(target_env = "gnu")]
    #[expect(unsafe_code, reason = "malloc_trim has no precondition")]
    unsafe {
        libc::malloc_trim(0);
    }
}
