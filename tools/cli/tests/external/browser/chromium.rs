//! A headless chromium, driven through the DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::driver::{Driver, Point};

/// Chromium wants the pipe as its descriptors 3 and 4. No host name resolves.
const LAUNCH: &str = "exec chromium --headless --no-sandbox --disable-gpu --disable-lcd-text \
    --remote-debugging-pipe \
    --disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \
    --user-data-dir=\"$0\" 3<&0 4>&1 </dev/null >/dev/null 2>&1";

pub(super) struct Chromium {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    is_loaded: bool,
}

impl Chromium {
    pub(super) fn start(profile: &Path, downloads: &Path) -> Self {
        let mut shell = Command::new("sh");
        shell.args(["-c", LAUNCH]).arg(profile);
        let mut child = shell
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self {
            child,
            replies,
            session: None,
            calls: 0,
            is_loaded: false,
        };
        browser.call(
            "Browser.setDownloadBehavior",
            json!({"behavior": "allow", "downloadPath": downloads}),
        );
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call(
            "Target.attachToTarget",
            json!({"targetId": tab["targetId"], "flatten": true}),
        );
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call(
            "Emulation.setFocusEmulationEnabled",
            json!({"enabled": true}),
        );
        browser
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.child.stdin.as_ref().unwrap(), "{request}\0").expect("chromium is installed");
        loop {
            let mut reply = self.receive();
            if reply["id"] == self.calls {
                assert!(reply["error"].is_null(), "{method}: {reply}");
                return reply["result"].take();
            }
        }
    }

    /// The next message. An exception, a dialog or a blocked request in the page fails the test.
    fn receive(&mut self) -> Value {
        let mut text = Vec::new();
        self.replies.read_until(0, &mut text).unwrap();
        assert_eq!(text.pop(), Some(0), "chromium is missing, or has crashed");
        let message: Value = serde_json::from_slice(&text).unwrap();
        match message["method"].as_str() {
            Some("Page.loadEventFired") => self.is_loaded = true,
            Some("Runtime.exceptionThrown" | "Page.javascriptDialogOpening" | "Log.entryAdded") => {
                panic!("{message}")
            }
            _ => {}
        }
        message
    }
}

impl Driver for Chromium {
    fn navigate(&mut self, url: &str) {
        self.is_loaded = false;
        self.call("Page.navigate", json!({"url": url}));
        while !self.is_loaded {
            self.receive();
        }
    }

    fn evaluate(&mut self, promise: &str) -> Value {
        let params = json!({"expression": promise, "awaitPromise": true, "returnByValue": true});
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    fn click(&mut self, (x, y): Point) {
        for step in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": step, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    fn turn_wheel(&mut self, (x, y): Point, pixels: i32) {
        let event = json!({"type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": pixels});
        self.call("Input.dispatchMouseEvent", event);
    }

    fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            _ if key.chars().count() == 1 => (0, key),
            _ => (0, ""),
        };
        for step in ["keyDown", "keyUp"] {
            let event =
                json!({"type": step, "key": key, "windowsVirtualKeyCode": code, "text": text});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    fn resize(&mut self, width: u32, height: u32) {
        let screen =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    fn screenshot(&mut self) -> Value {
        self.call("Page.captureScreenshot", json!({}))["data"].take()
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // Chromium ends when its pipe closes, and waiting closes it.
        let _ = self.child.wait();
    }
}
