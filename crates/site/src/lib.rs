//! The studio's engine as WebAssembly. `web/worker.js` calls the exported functions, and provides the imported ones.

mod host;

use std::cell::RefCell;

use gatta::site::Site;

use host::Page;

thread_local! {
    static SITE: RefCell<Option<Site>> = const { RefCell::new(None) };
}

/// Takes the options, as `length` bytes of JSON that the host has ready.
#[unsafe(no_mangle)]
pub extern "C" fn start(length: usize) {
    std::panic::set_hook(Box::new(|panic| host::report_panic(&panic.to_string())));
    let site = Site::new(&Page, &host::take_text(length));
    SITE.set(Some(site.expect("the page makes valid options")));
}

/// Takes a request in the same way, and sends its reply.
#[unsafe(no_mangle)]
pub extern "C" fn answer(length: usize) {
    let request = host::take_text(length);
    SITE.with_borrow_mut(|site| host::send(&site.as_mut().expect("`start` comes first").reply_to(&request)));
}

/// Sends the keywords, which `web/site` writes into the page.
#[unsafe(no_mangle)]
pub extern "C" fn keywords() {
    host::send(&gatta::site::keywords());
}
