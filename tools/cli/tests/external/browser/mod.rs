//! A headless browser, used with a mouse and a keyboard.

mod chromium;
mod driver;
mod firefox;

use std::fs;
use std::path::Path;
use std::thread;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use tempfile::TempDir;

use driver::{Driver, Point};

/// Resolves once the page has done all that it was asked to, and has been drawn.
const SETTLED: &str = "new Promise((go) => {
    const look = () => requestAnimationFrame(() => requestAnimationFrame(() => document.body.ariaBusy === 'true' ? look() : go()));
    look();
})";

pub(crate) struct Browser {
    driver: Box<dyn Driver>,
    name: &'static str,
    /// Its profile and its downloads.
    folder: TempDir,
}

impl Browser {
    pub(crate) fn chromium() -> Self {
        Self::start("chromium", |profile, downloads| {
            Box::new(chromium::Chromium::start(profile, downloads))
        })
    }

    pub(crate) fn firefox() -> Self {
        Self::start("firefox", |profile, downloads| {
            Box::new(firefox::Firefox::start(profile, downloads))
        })
    }

    fn start(name: &'static str, launch: fn(&Path, &Path) -> Box<dyn Driver>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let downloads = folder.path().join("downloads");
        fs::create_dir(&downloads).unwrap();
        let mut driver = launch(folder.path(), &downloads);
        driver.resize(1280, 800);
        Self {
            driver,
            name,
            folder,
        }
    }

    /// Leaves the page, so that it does not miss its server.
    pub(crate) fn leave(&mut self) {
        self.driver.navigate("about:blank");
    }

    pub(crate) fn open(&mut self, url: &str) {
        self.leave();
        self.driver.navigate(url);
        self.value("null");
    }

    pub(crate) fn resize(&mut self, width: u32, height: u32) {
        self.driver.resize(width, height);
        self.wait_until(&format!("innerWidth === {width}"));
    }

    /// The value of an expression, once the page has settled.
    pub(crate) fn value(&mut self, expression: &str) -> Value {
        self.driver
            .evaluate(&format!("{SETTLED}.then(() => {expression})"))
    }

    /// The text of all elements that a selector finds and that are not hidden, with spaces between them.
    pub(crate) fn text(&mut self, selector: &str) -> String {
        self.value(&text_of(selector)).as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub(crate) fn wait_until(&mut self, condition: &str) {
        if eventually(|| (self.value(condition) == true).then_some(())).is_none() {
            panic!(
                "never {condition} in:\n{}",
                self.value("document.body.innerText")
            );
        }
    }

    /// Waits for what the server has yet to tell the page.
    #[track_caller]
    pub(crate) fn wait_for(&mut self, selector: &str, part: &str) {
        self.wait_until(&format!("{}.includes({part:?})", text_of(selector)));
    }

    fn middle_of(&mut self, selector: &str) -> Point {
        let place = self.value(&format!(
            "document.querySelector({selector:?}).getBoundingClientRect().toJSON()"
        ));
        let middle = |from: &str, to: &str| {
            (place[from].as_f64().unwrap() + place[to].as_f64().unwrap()) as i64 / 2
        };
        (middle("left", "right"), middle("top", "bottom"))
    }

    pub(crate) fn click(&mut self, selector: &str) {
        let point = self.middle_of(selector);
        self.driver.click(point);
    }

    pub(crate) fn turn_wheel(&mut self, selector: &str, pixels: i32) {
        let point = self.middle_of(selector);
        self.driver.turn_wheel(point, pixels);
    }

    /// Presses keys, whose names have spaces between them.
    pub(crate) fn press(&mut self, keys: &str) {
        keys.split(' ').for_each(|key| self.driver.press(key));
        self.value("null");
    }

    /// Types a letter at a time.
    pub(crate) fn type_text(&mut self, text: &str) {
        text.chars()
            .for_each(|letter| self.driver.press(&letter.to_string()));
    }

    /// Takes away a file that the page has offered.
    pub(crate) fn download(&self, name: &str) -> Vec<u8> {
        let path = self.folder.path().join("downloads").join(name);
        let bytes = eventually(|| fs::read(&path).ok().filter(|bytes| !bytes.is_empty()));
        fs::remove_file(&path).unwrap();
        bytes.unwrap()
    }

    /// Saves a picture under `target/tmp`, for people to look at.
    pub(crate) fn screenshot(&mut self, name: &str) {
        self.value("null");
        let picture = BASE64_STANDARD
            .decode(self.driver.screenshot().as_str().unwrap())
            .unwrap();
        let name = format!("{}-{name}.png", self.name);
        fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name), picture).unwrap();
    }
}

fn text_of(selector: &str) -> String {
    format!(
        "[...document.querySelectorAll({selector:?})].filter((each) => !each.hidden).map((each) => each.textContent).join(' ')"
    )
}

fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    (0..400).find_map(|_| {
        attempt().or_else(|| {
            thread::sleep(Duration::from_millis(50));
            None
        })
    })
}
