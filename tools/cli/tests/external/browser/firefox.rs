//! A headless Firefox, driven through its Marionette protocol.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::driver::{Driver, Point};

pub(super) struct Firefox {
    connection: BufReader<TcpStream>,
    calls: u64,
    _process: Process,
}

struct Process(Child);

impl Firefox {
    pub(super) fn start(profile: &Path, downloads: &Path) -> Self {
        let preferences = [
            ("marionette.port", json!(0)),
            ("network.dns.disabled", json!(true)),
            ("general.smoothScroll", json!(false)),
            ("browser.download.folderList", json!(2)),
            ("browser.download.dir", json!(downloads)),
            ("browser.download.alwaysOpenPanel", json!(false)),
        ];
        let lines = preferences.map(|(name, value)| format!("user_pref({name:?}, {value});\n"));
        fs::write(profile.join("user.js"), lines.concat()).unwrap();
        let mut command = Command::new("firefox-esr");
        command
            .args([
                "--headless",
                "--marionette",
                "--remote-allow-system-access",
                "--no-remote",
                "--profile",
            ])
            .arg(profile);
        command
            .env("HOME", profile)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut process = Process(command.spawn().expect("firefox-esr is installed"));
        let port = (0..3000).find_map(|_| {
            assert!(
                process.0.try_wait().unwrap().is_none(),
                "Firefox has crashed"
            );
            thread::sleep(Duration::from_millis(100));
            fs::read_to_string(profile.join("MarionetteActivePort"))
                .ok()?
                .trim()
                .parse::<u16>()
                .ok()
        });
        let connection =
            TcpStream::connect((Ipv4Addr::LOCALHOST, port.expect("Firefox starts"))).unwrap();
        let mut browser = Self {
            connection: BufReader::new(connection),
            calls: 0,
            _process: process,
        };
        browser.receive();
        browser.call(
            "WebDriver:NewSession",
            json!({"timeouts": {"script": 120_000}}),
        );
        browser
    }

    /// Each message is JSON after its length and a colon.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.connection.read_until(b':', &mut length).unwrap();
        assert_eq!(length.pop(), Some(b':'), "Firefox has crashed");
        let length = String::from_utf8(length).unwrap().parse().unwrap();
        serde_json::from_reader((&mut self.connection).take(length)).unwrap()
    }

    fn call(&mut self, command: &str, params: Value) -> Value {
        self.calls += 1;
        let request = json!([0, self.calls, command, params]).to_string();
        self.connection
            .get_mut()
            .write_all(format!("{}:{request}", request.len()).as_bytes())
            .unwrap();
        let mut reply = self.receive();
        assert!(reply[2].is_null(), "{command}: {reply}");
        reply[3].take()
    }

    fn perform(&mut self, device: &str, actions: Value) {
        self.call(
            "WebDriver:PerformActions",
            json!({"actions": [{"type": device, "id": device, "actions": actions}]}),
        );
    }
}

impl Driver for Firefox {
    fn navigate(&mut self, url: &str) {
        self.call("WebDriver:Navigate", json!({"url": url}));
    }

    fn evaluate(&mut self, promise: &str) -> Value {
        self.call(
            "WebDriver:ExecuteScript",
            json!({"script": format!("return {promise}"), "args": []}),
        )["value"]
            .take()
    }

    fn click(&mut self, (x, y): Point) {
        let button = |step| json!({"type": step, "button": 0});
        self.perform("pointer", json!([{"type": "pointerMove", "x": x, "y": y}, button("pointerDown"), button("pointerUp")]));
    }

    fn turn_wheel(&mut self, (x, y): Point, pixels: i32) {
        self.perform(
            "wheel",
            json!([{"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": pixels}]),
        );
    }

    fn press(&mut self, key: &str) {
        let value = match key {
            "Tab" => "\u{e004}",
            "Enter" => "\u{e006}",
            "Escape" => "\u{e00c}",
            "End" => "\u{e010}",
            "ArrowLeft" => "\u{e012}",
            "ArrowUp" => "\u{e013}",
            "ArrowRight" => "\u{e014}",
            "ArrowDown" => "\u{e015}",
            letter => letter,
        };
        self.perform(
            "key",
            json!([{"type": "keyDown", "value": value}, {"type": "keyUp", "value": value}]),
        );
    }

    /// A window cannot be as narrow as a phone, but the element that shows the page can.
    fn resize(&mut self, width: u32, height: u32) {
        self.call(
            "WebDriver:SetWindowRect",
            json!({"width": 1366, "height": 1000}),
        );
        self.call("Marionette:SetContext", json!({"value": "chrome"}));
        let style = format!(
            "width: {width}px; max-width: {width}px; height: {height}px; max-height: {height}px"
        );
        self.evaluate(&format!(
            "gBrowser.selectedBrowser.style.cssText = {style:?}"
        ));
        self.call("Marionette:SetContext", json!({"value": "content"}));
    }

    fn screenshot(&mut self) -> Value {
        self.call("WebDriver:TakeScreenshot", json!({"full": false}))["value"].take()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
