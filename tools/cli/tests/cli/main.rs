//! The command, run as a user runs it.

mod check;
mod compat;
mod detect;
mod diff;
mod dump;
mod editor;
mod encode;
mod evolving;
mod explain;
mod explanations;
mod explore;
mod frozen;
mod generate;
mod import;
mod layout;
mod limits;
mod manual;
mod serving;
mod support;
mod unix;
