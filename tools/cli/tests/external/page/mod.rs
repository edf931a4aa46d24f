//! The page of `explain --html` and `explore`. A browser is slow to start, so each runs all scenes in turn.

mod live;
mod shared;
mod visit;

use crate::browser::Browser;
use visit::Origin;

fn play(mut browser: Browser) {
    for origin in [Origin::File, Origin::Server] {
        for scene in shared::SCENES {
            scene(&mut browser, origin);
        }
    }
    for scene in live::SCENES {
        scene(&mut browser);
    }
}

#[test]
fn in_chromium() {
    play(Browser::chromium());
}

#[test]
fn in_firefox() {
    play(Browser::firefox());
}
