//! An inspection that can be pulled, so that two files are read in step and neither is kept.

use std::iter::{Flatten, Peekable};
use std::mem;
use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{self, IntoIter, SyncSender};
use std::thread::Scope;

use bytespec_executor::{Error, Flow, Format, Group, Leaf, Node, Visitor};

use crate::failure::{Result, warn};
use crate::input::Input;
use crate::limits::LimitArgs;

const BATCH_SIZE: usize = 512;

pub(super) enum Event<'a> {
    Enter(Node<'a>, Group<'a>),
    Leaf(Node<'a>, Leaf<'a>),
    Leave,
    /// The last event of a damaged file. The groups that the damage cuts short are never left.
    Damage(Error),
}

/// The events of one file, which another thread reads a little ahead.
pub(super) struct Events<'a>(Peekable<Flatten<IntoIter<Vec<Event<'a>>>>>);

impl<'a> Events<'a> {
    pub(super) fn start<'scope>(
        scope: &'scope Scope<'scope, '_>,
        limits: &LimitArgs,
        format: &'a Format,
        input: &'a Input<'_>,
    ) -> Result<Self>
    where
        'a: 'scope,
    {
        let (path, bytes) = (input.path, input.bytes());
        let (sender, receiver) = mpsc::sync_channel(4);
        limits.spawn(scope, move || {
            let mut feed = Feed {
                path,
                sender,
                batch: Vec::new(),
                leaves_held: 0,
            };
            match format.inspect(bytes, &mut feed) {
                Ok(_) => feed.release_leaves(),
                Err(error) => feed.batch.push(Event::Damage(error)),
            }
            feed.send();
        })?;
        Ok(Self(receiver.into_iter().flatten().peekable()))
    }

    /// The next event, unless the file has ended or is damaged here.
    pub(super) fn peek(&mut self) -> Option<&Event<'a>> {
        self.0
            .peek()
            .filter(|event| !matches!(event, Event::Damage(_)))
    }

    /// Takes what [`peek`](Self::peek) shows.
    pub(super) fn take(&mut self) -> Option<Event<'a>> {
        self.0.next_if(|event| !matches!(event, Event::Damage(_)))
    }

    /// Drops the rest of the group that was entered last.
    pub(super) fn skip_group(&mut self) {
        let mut depth = 1_usize;
        while depth > 0 {
            match self.take() {
                Some(Event::Enter(..)) => depth += 1,
                Some(Event::Leave) => depth -= 1,
                Some(_) => {}
                None => return,
            }
        }
    }

    /// Reads to the end.
    pub(super) fn into_damage(self) -> Option<Error> {
        match self.0.last() {
            Some(Event::Damage(error)) => Some(error),
            _ => None,
        }
    }
}

struct Feed<'a> {
    path: &'a Path,
    sender: SyncSender<Vec<Event<'a>>>,
    batch: Vec<Event<'a>>,
    /// An error leaves groups too, so only what comes next shows that they really ended.
    leaves_held: usize,
}

impl<'a> Feed<'a> {
    fn release_leaves(&mut self) {
        let held = mem::take(&mut self.leaves_held);
        self.batch.extend((0..held).map(|_| Event::Leave));
    }

    fn push(&mut self, event: Event<'a>) -> Flow {
        self.release_leaves();
        self.batch.push(event);
        if self.batch.len() < BATCH_SIZE {
            Flow::Continue
        } else {
            self.send()
        }
    }

    fn send(&mut self) -> Flow {
        let batch = mem::replace(&mut self.batch, Vec::with_capacity(BATCH_SIZE));
        self.sender
            .send(batch)
            .map_or(Flow::Stop, |()| Flow::Continue)
    }
}

impl<'a> Visitor<'a> for Feed<'a> {
    fn flaw(&mut self, error: &Error) {
        warn(self.path, error);
    }

    fn enter(&mut self, node: &Node<'a>, group: Group<'a>, _: usize) -> Flow {
        self.push(Event::Enter(*node, group))
    }

    fn leave(&mut self, _: &Node<'a>, _: Group<'a>, _: Range<usize>) -> Flow {
        self.leaves_held += 1;
        Flow::Continue
    }

    fn leaf(&mut self, node: &Node<'a>, leaf: Leaf<'a>, _: Range<usize>) -> Flow {
        self.push(Event::Leaf(*node, leaf))
    }
}
