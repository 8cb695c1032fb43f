//! The types that cross to the shim.
//!
//! Each module declares the shim's functions that it uses. Where the arguments are handles and any
//! live handle of that type will do, the function is declared `safe`.

use std::ffi::c_void;
use std::marker::PhantomData;

/// Borrowed bytes; `SsaText` in the shim.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Text<'a> {
    data: *const u8,
    size: usize,
    bytes: PhantomData<&'a [u8]>,
}

impl<'a> Text<'a> {
    /// # Safety
    /// Unless `size` is zero, `data` points to that many bytes that live for `'a`.
    pub unsafe fn from_raw(data: *const std::ffi::c_char, size: usize) -> Self {
        Self { data: data.cast(), size, bytes: PhantomData }
    }

    pub fn bytes(self) -> &'a [u8] {
        if self.size == 0 {
            return &[];
        }
        // SAFETY: a text that is not empty points to its bytes for `'a`.
        unsafe { std::slice::from_raw_parts(self.data, self.size) }
    }

    pub fn to_lossy_string(self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }
}

impl<'a> From<&'a [u8]> for Text<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self { data: bytes.as_ptr(), size: bytes.len(), bytes: PhantomData }
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        text.as_bytes().into()
    }
}

/// Takes items that one side hands to the other, one at a time; `SsaSink` in the shim.
#[repr(C)]
pub struct Sink<'a, T> {
    state: *mut c_void,
    accept: unsafe extern "C" fn(*mut c_void, T),
    closure: PhantomData<&'a mut ()>,
}

impl<'a, T> Sink<'a, T> {
    pub fn new<F: FnMut(T)>(closure: &'a mut F) -> Self {
        unsafe extern "C" fn accept<T, F: FnMut(T)>(state: *mut c_void, item: T) {
            // SAFETY: `state` is the closure, which the sink still borrows.
            unsafe { (*state.cast::<F>())(item) }
        }
        let state = std::ptr::from_mut(closure).cast();
        Self { state, accept: accept::<T, F>, closure: PhantomData }
    }

    /// # Safety
    /// `state` is what `accept` expects, for as long as the sink is used.
    pub unsafe fn from_raw(
        state: *mut c_void,
        accept: unsafe extern "C" fn(*mut c_void, T),
    ) -> Self {
        Self { state, accept, closure: PhantomData }
    }

    /// Hands an item to a sink that the shim has made.
    pub fn put(&mut self, item: T) {
        // SAFETY: the state is the one that the function expects.
        unsafe { (self.accept)(self.state, item) }
    }
}

/// The items that `write` hands to its sink, in order.
pub fn collect<T>(write: impl FnOnce(Sink<'_, T>)) -> Vec<T> {
    let mut items = Vec::new();
    write(Sink::new(&mut |item| items.push(item)));
    items
}

/// The text that `write` hands to its sink.
pub fn string<'t>(write: impl FnOnce(Sink<'_, Text<'t>>)) -> String {
    let mut string = String::new();
    write(Sink::new(&mut |text: Text<'t>| string = text.to_lossy_string()));
    string
}
