//! The thread pool for work that must not delay a frame: decoding models and images, and simplifying meshes.
//!
//! In rayon's global pool, a frame's culling would queue behind those jobs. A browser has no threads, so there the
//! caller does the work.

#[cfg(not(target_arch = "wasm32"))]
static POOL: std::sync::LazyLock<rayon::ThreadPool> = std::sync::LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new()
        .thread_name(|index| format!("specula-load-{index}"))
        // The panic has been printed, and happens again on the thread that needs the job's result.
        .panic_handler(drop)
        .build()
        .expect("threads can be spawned")
});

/// Runs parallel work in the loading pool, unless the caller has installed a rayon pool of its own.
pub fn install<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    #[cfg(not(target_arch = "wasm32"))]
    if rayon::current_thread_index().is_none() {
        return POOL.install(work);
    }
    work()
}

/// Queues a job in the loading pool, and returns at once.
pub fn spawn(job: impl FnOnce() + Send + 'static) {
    #[cfg(not(target_arch = "wasm32"))]
    POOL.spawn(job);
    #[cfg(target_arch = "wasm32")]
    job();
}
