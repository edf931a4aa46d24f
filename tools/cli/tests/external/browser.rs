//! A headless chromium, driven through the DevTools protocol over a pipe.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium wants the pipe as its descriptors 3 and 4. No host name resolves.
const LAUNCH: &str = "exec chromium --headless --no-sandbox --disable-gpu --disable-lcd-text \
    --remote-debugging-pipe \
    --disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' \
    --user-data-dir=\"$0\" 3<&0 4>&1 </dev/null >/dev/null 2>&1";

pub(crate) struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    is_loaded: bool,
    _profile: TempDir,
}

impl Browser {
    pub(crate) fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", LAUNCH]).arg(profile.path());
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
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call(
            "Target.attachToTarget",
            json!({"targetId": tab["targetId"], "flatten": true}),
        );
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        let screen = json!({"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": false});
        browser.call("Emulation.setDeviceMetricsOverride", screen);
        browser.call(
            "Emulation.setFocusEmulationEnabled",
            json!({"enabled": true}),
        );
        browser
    }

    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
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

    pub(crate) fn open(&mut self, page: &Path, fragment: &str) {
        self.is_loaded = false;
        self.call(
            "Page.navigate",
            json!({"url": format!("file://{}{fragment}", page.display())}),
        );
        while !self.is_loaded {
            self.receive();
        }
    }

    /// The value of an expression, once the page has been drawn.
    pub(crate) fn value(&mut self, expression: &str) -> Value {
        let drawn = "new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))";
        let expression = format!("{drawn}.then(() => {expression})");
        let params = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    /// The text of all elements that a selector finds, with spaces between them.
    pub(crate) fn text(&mut self, selector: &str) -> String {
        let all = format!("[...document.querySelectorAll({selector:?})]");
        let text = self.value(&format!("{all}.map((each) => each.textContent).join(' ')"));
        text.as_str().unwrap().to_owned()
    }

    pub(crate) fn click(&mut self, selector: &str) {
        let place = self.value(&format!(
            "document.querySelector({selector:?}).getBoundingClientRect().toJSON()"
        ));
        let middle = |from: &str, to: &str| {
            (place[from].as_f64().unwrap() + place[to].as_f64().unwrap()) / 2.0
        };
        let (x, y) = (middle("left", "right"), middle("top", "bottom"));
        for step in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": step, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Presses keys, whose names have spaces between them.
    pub(crate) fn press(&mut self, keys: &str) {
        for key in keys.split(' ') {
            let code = if key == "Tab" { 9 } else { 0 };
            for step in ["keyDown", "keyUp"] {
                let event = json!({"type": step, "key": key, "windowsVirtualKeyCode": code});
                self.call("Input.dispatchKeyEvent", event);
            }
        }
    }

    pub(crate) fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    /// Saves a picture under `target/tmp`, for people to look at.
    pub(crate) fn screenshot(&mut self, name: &str) {
        let reply = self.call("Page.captureScreenshot", json!({}));
        let picture = BASE64_STANDARD
            .decode(reply["data"].as_str().unwrap())
            .unwrap();
        fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name), picture).unwrap();
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium ends when its pipe closes, and waiting closes it.
        let _ = self.child.wait();
    }
}
