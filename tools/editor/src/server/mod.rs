//! The language server: the protocol's messages, and the open documents.

mod document;
mod features;
mod hover;
mod outline;
mod scope;

use std::collections::HashMap;
use std::error::Error;
use std::io;
use std::path::Path;

use bytespec_front::source::SourceFile;
use bytespec_front::{Fallback, Folder, Loader, ir};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{
    CompletionOptions, OneOf, PublishDiagnosticsParams, ServerCapabilities, TextDocumentSyncKind,
    Uri,
};

use document::Document;
use scope::Scope;

type Failure = Box<dyn Error + Send + Sync>;

/// Serves one editor on standard input and output, until it says to exit.
///
/// `fallback` supplies the used files that are not on disk.
///
/// # Errors
///
/// Fails if the editor breaks the protocol, or goes away without a shutdown.
pub fn serve(fallback: &dyn Loader) -> Result<(), Failure> {
    let (connection, threads) = Connection::stdio();
    connection.initialize(serde_json::to_value(ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncKind::FULL.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec![".".into(), ":".into()]),
            ..CompletionOptions::default()
        }),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..ServerCapabilities::default()
    })?)?;
    let mut server = Server {
        fallback,
        open: HashMap::new(),
        last_good: HashMap::new(),
    };
    loop {
        let replies = match connection
            .receiver
            .recv()
            .map_err(|_| "the editor went away without a shutdown")?
        {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => vec![server.answer(request).into()],
            Message::Notification(notification) => server.take(notification).unwrap_or_default(),
            Message::Response(_) => Vec::new(),
        };
        replies
            .into_iter()
            .try_for_each(|reply| connection.sender.send(reply))?;
    }
    drop(connection);
    Ok(threads.join()?)
}

struct Server<'a> {
    fallback: &'a dyn Loader,
    /// By URI.
    open: HashMap<String, Document>,
    /// What each document last compiled to, so that hover has offsets while it has mistakes.
    last_good: HashMap<String, ir::Spec>,
}

/// A document's folder as the editor has it: what is open comes before what is on disk.
struct Unsaved<'a>(&'a Server<'a>, &'a Path);

impl Loader for Unsaved<'_> {
    fn load(&self, name: &str) -> io::Result<SourceFile> {
        let saved = Folder(self.1).load(name)?;
        let canonical = |file: &SourceFile| file.path.as_ref()?.canonicalize().ok();
        let open = self
            .0
            .open
            .values()
            .find(|open| canonical(&open.file) == canonical(&saved));
        Ok(SourceFile {
            text: open.map_or(saved.text.clone(), |open| open.file.text.clone()),
            ..saved
        })
    }
}

impl Server<'_> {
    fn with_loader<T>(&self, document: &Document, run: impl FnOnce(&dyn Loader) -> T) -> T {
        match document.file.path.as_deref().and_then(Path::parent) {
            Some(folder) => run(&Fallback(&Unsaved(self, folder), self.fallback)),
            None => run(self.fallback),
        }
    }

    /// A change to one document can mend or break any that uses it, so all are checked again.
    fn take(&mut self, Notification { method, params }: Notification) -> Option<Vec<Message>> {
        let uri: Uri = params["textDocument"]["uri"].as_str()?.parse().ok()?;
        let text = match method.as_str() {
            notification::DidOpenTextDocument::METHOD => {
                Some(params["textDocument"]["text"].as_str()?)
            }
            notification::DidChangeTextDocument::METHOD => {
                Some(params["contentChanges"].as_array()?.last()?["text"].as_str()?)
            }
            notification::DidCloseTextDocument::METHOD => None,
            _ => return None,
        };
        let mut published = Vec::new();
        if let Some(text) = text {
            self.open
                .insert(uri.to_string(), Document::opened(uri, text));
        } else {
            self.open.remove(uri.as_str());
            self.last_good.remove(uri.as_str());
            published.push(PublishDiagnosticsParams::new(uri, Vec::new(), None));
        }
        let mut compiled = Vec::new();
        for (key, document) in &self.open {
            let result = self.with_loader(document, |loader| {
                bytespec_front::compile_source(document.file.clone(), loader)
            });
            let diagnostics = match &result {
                Ok(spec) => bytespec_front::warnings(spec)
                    .map(|report| features::diagnostics(document, &report)),
                Err(report) => Some(features::diagnostics(document, report)),
            };
            let uri = document.uri.clone()?;
            published.push(PublishDiagnosticsParams::new(
                uri,
                diagnostics.unwrap_or_default(),
                None,
            ));
            compiled.extend(result.ok().map(|spec| (key.clone(), spec)));
        }
        self.last_good.extend(compiled);
        let publish = |params| {
            Notification::new(notification::PublishDiagnostics::METHOD.into(), params).into()
        };
        Some(published.into_iter().map(publish).collect())
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let document = self.open.get(uri);
        let at = || {
            let (document, position) = (
                document?,
                serde_json::from_value(params["position"].clone()).ok()?,
            );
            Some((
                self.with_loader(document, |loader| Scope::new(document, loader)),
                document.offset(position),
            ))
        };
        match method.as_str() {
            request::HoverRequest::METHOD => Response::new_ok(
                id,
                at().and_then(|(scope, offset)| {
                    hover::hover(&scope, offset, self.last_good.get(uri))
                }),
            ),
            request::GotoDefinition::METHOD => Response::new_ok(
                id,
                at().and_then(|(scope, offset)| features::definition(&scope, offset)),
            ),
            request::Completion::METHOD => Response::new_ok(
                id,
                at().map(|(scope, offset)| features::completions(&scope, offset)),
            ),
            request::DocumentSymbolRequest::METHOD => {
                Response::new_ok(id, document.map(features::symbols))
            }
            request::Formatting::METHOD => {
                Response::new_ok(id, document.and_then(features::formatting))
            }
            _ => Response::new_err(
                id,
                ErrorCode::MethodNotFound as i32,
                format!("{method} is not supported"),
            ),
        }
    }
}
