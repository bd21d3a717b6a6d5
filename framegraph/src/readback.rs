//! The result of a GPU-to-CPU copy: a value to poll, to await or to block on.

use std::{
    pin::Pin,
    sync::{Arc, Mutex, OnceLock},
    task::{Context, Poll, Waker},
};

use wgpu::BufferAsyncError;

/// Bytes on their way from the GPU. A texture's rows come without padding.
///
/// They arrive once the encoder is submitted, the GPU has run it, and the device is polled. If the graph or the
/// encoder is dropped instead, or the device is lost, the result is an error.
///
/// | to take them | who polls the device |
/// |---|---|
/// | [`get`](Self::get), once a frame | Each later `Queue::submit` does. |
/// | `.await` | A browser does. Natively, a thread waits for all that was submitted before the `.await`. |
/// | `wait`, on native targets | The caller does, and blocks. |
#[derive(Clone, Debug)]
pub struct Readback {
    shared: Arc<Shared>,
    /// This future's place in `Shared::wakers`, once it has been polled.
    waker: WakerIndex,
}

/// A clone is another future, so it has no waker yet.
#[derive(Debug, Default)]
struct WakerIndex(Option<usize>);

impl Clone for WakerIndex {
    fn clone(&self) -> Self {
        Self(None)
    }
}

#[derive(Debug, Default)]
struct Shared {
    result: OnceLock<Result<Arc<[u8]>, BufferAsyncError>>,
    wakers: Mutex<Vec<Waker>>,
    /// Known once the copy is recorded.
    #[cfg(not(target_arch = "wasm32"))]
    device: OnceLock<wgpu::Device>,
}

/// The executor's end of a [`Readback`]. Dropping it with nothing sent fails the readback.
pub(crate) struct Sender(Arc<Shared>);

impl Readback {
    pub(crate) fn channel() -> (Arc<Sender>, Self) {
        let shared = Arc::<Shared>::default();
        (Arc::new(Sender(shared.clone())), Self { shared, waker: WakerIndex::default() })
    }

    /// `None` until the bytes have arrived.
    pub fn get(&self) -> Option<Result<&[u8], BufferAsyncError>> {
        self.shared.result.get().map(|result| result.as_deref().map_err(Clone::clone))
    }

    /// Blocks until the bytes have arrived. It fails if the encoder is not submitted within five seconds.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn wait(&self, device: &wgpu::Device) -> Result<&[u8], BufferAsyncError> {
        // Another thread may be about to submit the encoder, or be running the map callback.
        for _ in 0..5000 {
            if self.get().is_some() || device.poll(wgpu::PollType::wait_indefinitely()).is_err() {
                break;
            }
            if self.get().is_none() {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
        }
        self.get().unwrap_or(Err(BufferAsyncError))
    }
}

impl Future for Readback {
    type Output = Result<Arc<[u8]>, BufferAsyncError>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { shared, waker: WakerIndex(index) } = self.get_mut();
        // `Sender::send` sets the result before it takes this lock, so no wake-up is missed.
        let mut wakers = shared.wakers.lock().expect("no holder panics");
        if let Some(result) = shared.result.get() {
            return Poll::Ready(result.clone());
        }
        if let Some(index) = *index {
            wakers[index].clone_from(context.waker());
        } else {
            *index = Some(wakers.len());
            wakers.push(context.waker().clone());
            #[cfg(not(target_arch = "wasm32"))]
            if let Some(device) = shared.device.get().cloned() {
                std::thread::spawn(move || device.poll(wgpu::PollType::wait_indefinitely()));
            }
        }
        Poll::Pending
    }
}

impl Sender {
    /// Names the device that an awaited readback polls.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn set_device(&self, device: &wgpu::Device) {
        self.0.device.get_or_init(|| device.clone());
    }

    pub fn send(&self, result: Result<Arc<[u8]>, BufferAsyncError>) {
        self.0.result.get_or_init(|| result);
        let wakers = std::mem::take(&mut *self.0.wakers.lock().expect("no holder panics"));
        wakers.into_iter().for_each(Waker::wake);
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.send(Err(BufferAsyncError));
    }
}
