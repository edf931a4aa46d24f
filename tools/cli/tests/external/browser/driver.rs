//! What each browser does in its own way.

use serde_json::Value;

/// A place in the viewport.
pub(super) type Point = (i64, i64);

pub(super) trait Driver {
    /// Returns once the page has loaded.
    fn navigate(&mut self, url: &str);
    /// The value of an expression that gives a promise.
    fn evaluate(&mut self, promise: &str) -> Value;
    fn click(&mut self, point: Point);
    fn turn_wheel(&mut self, point: Point, pixels: i32);
    /// The key is named as in a `KeyboardEvent`.
    fn press(&mut self, key: &str);
    /// Sets the size of the viewport.
    fn resize(&mut self, width: u32, height: u32);
    /// A PNG in base64.
    fn screenshot(&mut self) -> Value;
}
