//! The language server: the protocol's messages, from the first to the last.

mod client;
mod document;
mod features;
mod hover;
mod outline;
mod scope;
mod transport;
mod uri;
mod workspace;

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::io::{self, Write};

use bytespec_front::{Loader, Report, ir};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{CompletionOptions, OneOf, ServerCapabilities, TextDocumentSyncKind};
use serde_json::{Value, json};

use client::Client;
use document::Document;
use scope::Scope;
use workspace::Workspace;

type Failure = Box<dyn Error + Send + Sync>;

/// Serves one editor on standard input and output, until it says to exit.
///
/// `fallback` supplies the used files that are not on disk.
///
/// # Errors
///
/// Fails if the editor breaks the protocol, or goes away without a shutdown.
pub fn serve(fallback: &dyn Loader) -> Result<(), Failure> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let mut phase = Phase::New;
    while let Some(received) = transport::receive(&mut input)? {
        let replies = match (received.message, &mut phase) {
            (Ok(Message::Notification(note)), _) if note.method == notification::Exit::METHOD => {
                break;
            }
            (Ok(Message::Notification(note)), Phase::Serving(server)) => {
                server.take(note, received.is_mended).unwrap_or_default()
            }
            (Ok(Message::Request(request)), _) => vec![phase.answer(request, fallback).into()],
            (Ok(_), _) => Vec::new(),
            (Err(error), _) => {
                refuse_unreadable(&mut output, &error)?;
                Vec::new()
            }
        };
        for reply in replies {
            reply.write(&mut output)?;
        }
    }
    match phase {
        Phase::ShutDown => Ok(()),
        _ => Err("the editor went away without a shutdown".into()),
    }
}

/// This answer has no ID, which a [`Response`] must have.
fn refuse_unreadable(output: &mut impl Write, error: &serde_json::Error) -> io::Result<()> {
    let error = json!({"code": ErrorCode::ParseError as i32, "message": error.to_string()});
    let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

fn refusal(id: RequestId, code: ErrorCode, message: &str) -> Response {
    Response::new_err(id, code as i32, message.into())
}

enum Phase<'a> {
    New,
    Serving(Server<'a>),
    ShutDown,
}

impl<'a> Phase<'a> {
    fn answer(&mut self, request: Request, fallback: &'a dyn Loader) -> Response {
        match self {
            Self::New if request.method == request::Initialize::METHOD => {
                let client = Client::new(&request.params["capabilities"]);
                let open = BTreeMap::new();
                *self = Self::Serving(Server {
                    workspace: Workspace {
                        client,
                        fallback,
                        open,
                    },
                    last_good: HashMap::new(),
                });
                Response::new_ok(request.id, json!({"capabilities": capabilities(client)}))
            }
            Self::New => refusal(
                request.id,
                ErrorCode::ServerNotInitialized,
                "`initialize` comes first",
            ),
            Self::Serving(_) if request.method == request::Shutdown::METHOD => {
                *self = Self::ShutDown;
                Response::new_ok(request.id, ())
            }
            Self::Serving(server) => server.answer(request),
            Self::ShutDown => refusal(
                request.id,
                ErrorCode::InvalidRequest,
                "the server is shut down",
            ),
        }
    }
}

fn capabilities(client: Client) -> ServerCapabilities {
    ServerCapabilities {
        position_encoding: Some(client.encoding.name().into()),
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
    }
}

struct Server<'a> {
    workspace: Workspace<'a>,
    /// What each document last compiled to, so that hover has offsets while it has mistakes.
    last_good: HashMap<String, ir::Spec>,
}

fn publish(uri: &str, diagnostics: Vec<Value>) -> Message {
    let params = json!({"uri": uri, "diagnostics": diagnostics});
    Notification::new(notification::PublishDiagnostics::METHOD.into(), params).into()
}

impl Server<'_> {
    /// A change to one document can mend or break any that uses it, so all are checked again.
    fn take(
        &mut self,
        Notification { method, params }: Notification,
        is_mended: bool,
    ) -> Option<Vec<Message>> {
        let uri = params["textDocument"]["uri"].as_str()?;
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
        let (workspace, mut published) = (&mut self.workspace, Vec::new());
        if let Some(text) = text {
            let mut document = Document::opened(uri, text, workspace.client.encoding);
            document.is_mended = is_mended;
            workspace.open.insert(uri.into(), document);
        } else {
            workspace.open.remove(uri);
            self.last_good.remove(uri);
            published.push(publish(uri, Vec::new()));
        }
        for (uri, document) in &workspace.open {
            let result = workspace.with_loader(document, |loader| {
                bytespec_front::compile_source(document.file.clone(), loader)
            });
            let shown = |report: &Report| features::diagnostics(workspace, document, report);
            let diagnostics = match &result {
                Ok(spec) => bytespec_front::warnings(spec).as_ref().map(shown),
                Err(report) => Some(shown(report)),
            };
            published.push(publish(uri, diagnostics.unwrap_or_default()));
            self.last_good
                .extend(result.ok().map(|spec| (uri.clone(), spec)));
        }
        Some(published)
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let (document, client) = (self.workspace.open.get(uri), self.workspace.client);
        let at = || {
            let (document, position) = (
                document?,
                serde_json::from_value(params["position"].clone()).ok()?,
            );
            Some((
                Scope::new(&self.workspace, document),
                document.offset(position),
            ))
        };
        match method.as_str() {
            request::HoverRequest::METHOD => Response::new_ok(
                id,
                at().and_then(|(scope, offset)| {
                    hover::hover(client, &scope, offset, self.last_good.get(uri))
                }),
            ),
            request::GotoDefinition::METHOD => Response::new_ok(
                id,
                at().and_then(|(scope, offset)| features::definition(&scope, offset)),
            ),
            request::Completion::METHOD => Response::new_ok(
                id,
                at().map(|(scope, offset)| features::completions(client, &scope, offset)),
            ),
            request::DocumentSymbolRequest::METHOD => Response::new_ok(
                id,
                document.map(|document| features::symbols(client, document)),
            ),
            request::Formatting::METHOD => {
                Response::new_ok(id, document.and_then(features::formatting))
            }
            _ => refusal(
                id,
                ErrorCode::MethodNotFound,
                &format!("{method} is not supported"),
            ),
        }
    }
}
