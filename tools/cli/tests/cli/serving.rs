//! A running `bytespec explore`.

// Both test binaries have this module, and neither uses all of it.
#![allow(dead_code)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use serde_json::Value;

use crate::support::Sandbox;

pub(crate) struct Explorer {
    pub(crate) child: Child,
    pub(crate) url: String,
}

impl Explorer {
    pub(crate) fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut child = sandbox
            .command(&format!("explore --no-open {arguments}"))
            .spawn()
            .unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut url)
            .unwrap();
        assert!(
            url.starts_with("http://127.0.0.1:"),
            "{:?}",
            child.wait_with_output()
        );
        Self {
            child,
            url: url.trim().to_owned(),
        }
    }

    pub(crate) fn host(&self) -> &str {
        self.url.split('/').nth(2).unwrap()
    }

    pub(crate) fn token(&self) -> &str {
        self.url.split('/').nth(3).unwrap()
    }

    /// The status and the body of the reply.
    pub(crate) fn request(
        &self,
        method: &str,
        target: &str,
        host: &str,
        body: &str,
    ) -> (u16, Vec<u8>) {
        let mut stream = TcpStream::connect(self.host()).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(120)))
            .unwrap();
        let head = format!("{method} {target} HTTP/1.1\r\nHost: {host}\r\nConnection: close");
        let request = format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply).unwrap();
        let end = reply
            .windows(4)
            .position(|four| four == b"\r\n\r\n")
            .unwrap();
        let status = str::from_utf8(&reply[9..12]).unwrap().parse().unwrap();
        (status, reply.split_off(end + 4))
    }

    pub(crate) fn post(&self, name: &str, body: &Value) -> Vec<u8> {
        let (status, reply) = self.request(
            "POST",
            &format!("/{}/{name}", self.token()),
            self.host(),
            &body.to_string(),
        );
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&reply));
        reply
    }

    /// The answer to one of the page's questions, as text.
    pub(crate) fn ask(&self, question: Value) -> String {
        String::from_utf8(self.post("api", &question)).unwrap()
    }
}

impl Drop for Explorer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
