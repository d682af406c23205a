//! Safe wrappers of the functions that `web/worker.js` provides.
//!
//! Bytes go out as an address and a length. To bring some in, the host gets them ready and gives their length, or a
//! negative number if there are none. `take` then has them copied.

use gatta::site::Host;

mod imported {
    // The host only reads the ranges that it is given, so only `take` is unsafe.
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        pub fn take(to: *mut u8, length: usize);
        pub safe fn send(text: *const u8, length: usize);
        pub safe fn report_panic(text: *const u8, length: usize);
        pub safe fn names() -> isize;
        pub safe fn read(name: *const u8, length: usize) -> isize;
        pub safe fn download(name: *const u8, length: usize) -> isize;
        pub safe fn write(name: *const u8, name_length: usize, bytes: *const u8, length: usize);
    }
}

fn take(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    // SAFETY: the host writes at most `length` bytes.
    unsafe { imported::take(bytes.as_mut_ptr(), length) };
    bytes
}

pub fn take_text(length: usize) -> String {
    String::from_utf8(take(length)).expect("`TextEncoder` writes UTF-8")
}

pub fn send(text: &str) {
    imported::send(text.as_ptr(), text.len());
}

pub fn report_panic(text: &str) {
    imported::report_panic(text.as_ptr(), text.len());
}

pub struct Page;

impl Host for Page {
    fn names(&self) -> Vec<String> {
        let names = imported::names().try_into().map(take_text).unwrap_or_default();
        names.split_terminator('\0').map(str::to_owned).collect()
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        imported::read(name.as_ptr(), name.len()).try_into().ok().map(take)
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        imported::write(name.as_ptr(), name.len(), bytes.as_ptr(), bytes.len());
    }

    fn download(&self, name: &str) -> Option<Vec<u8>> {
        imported::download(name.as_ptr(), name.len()).try_into().ok().map(take)
    }
}
