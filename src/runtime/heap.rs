//! Gives freed memory back to the system.

/// Git's index, a merge of packs or a reading of the log takes tens of megabytes for a moment, and glibc would keep them.
pub fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the standard library has no call for this")]
    {
        // SAFETY: this is glibc's signature, and the call only returns free pages to the system.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
