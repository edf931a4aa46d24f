//! A page that is open in a browser.

use std::ops::{Deref, DerefMut};
use std::thread;

use crate::browser::Browser;
use crate::serving::Explorer;
use crate::support::Sandbox;

pub(super) const SELECTED_BYTES: &str = ".pairs .selected";
pub(super) const SELECTED_ROW: &str = "[aria-selected=true] .label";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    /// `explain --html`
    File,
    /// `explore`
    Server,
}

pub(super) struct Visit<'b> {
    browser: &'b mut Browser,
    _server: Option<Explorer>,
}

impl Origin {
    #[track_caller]
    pub(super) fn open<'b>(
        self,
        browser: &'b mut Browser,
        sandbox: &Sandbox,
        arguments: &str,
        fragment: &str,
    ) -> Visit<'b> {
        println!("{self:?}: {arguments} {fragment}");
        let server = (self == Self::Server).then(|| Explorer::start(sandbox, arguments));
        let url = match &server {
            Some(server) => server.url.clone(),
            None => {
                sandbox.run(&format!("explain {arguments} --html page.html"));
                format!("file://{}", sandbox.path("page.html").display())
            }
        };
        browser.open(&(url + fragment));
        Visit {
            browser,
            _server: server,
        }
    }
}

impl Visit<'_> {
    pub(super) fn search(&mut self, query: &str) {
        self.press("Escape /");
        self.type_text(query);
    }
}

/// The selector of a part's row.
pub(super) fn row(path: &str) -> String {
    format!("[data-path='{path}']")
}

impl Deref for Visit<'_> {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        self.browser
    }
}

impl DerefMut for Visit<'_> {
    fn deref_mut(&mut self) -> &mut Browser {
        self.browser
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        if !thread::panicking() {
            self.browser.leave();
        }
    }
}
