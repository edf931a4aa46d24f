//! HTTP on the loopback address, for whoever has the token.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;

use super::api::{self, Answer, Question};
use super::session::Session;
use crate::failure::{Failure, Result};
use crate::page;

const MAX_REQUEST: usize = 16 << 20;

type Reply = Response<Full<Bytes>>;

pub(super) struct Server {
    listener: TcpListener,
    gate: Gate,
}

/// What a request must name.
struct Gate {
    host: String,
    /// The first step of each path.
    token: String,
}

impl Server {
    /// With a port of 0, the system picks a free one.
    pub(super) fn bind(port: u16) -> Result<Self> {
        let unusable = |error| {
            Failure::new(format_args!("cannot listen on 127.0.0.1:{port}: {error}"))
                .help("without --port, a free port is taken")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(unusable)?;
        let host = listener.local_addr().map_err(unusable)?.to_string();
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)
            .map_err(|error| Failure::new(format_args!("cannot make a token: {error}")))?;
        Ok(Self {
            listener,
            gate: Gate {
                host,
                token: hex::encode(secret),
            },
        })
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}/{}/", self.gate.host, self.gate.token)
    }

    /// Serves until the process is ended.
    pub(super) fn run(self, session: Arc<Session>) -> Result {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_io()
            .thread_stack_size(session.setup.format.limits.stack_size())
            .build();
        runtime
            .and_then(|runtime| runtime.block_on(self.accept(session)))
            .map_err(|error| Failure::new(format_args!("cannot serve the page: {error}")))
    }

    async fn accept(self, session: Arc<Session>) -> io::Result<()> {
        self.listener.set_nonblocking(true)?;
        let (listener, gate) = (
            tokio::net::TcpListener::from_std(self.listener)?,
            Arc::new(self.gate),
        );
        loop {
            // A connection that fails is that client's loss alone.
            let Ok((stream, _)) = listener.accept().await else {
                tokio::task::yield_now().await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let (gate, session) = (Arc::clone(&gate), Arc::clone(&session));
            let service = service_fn(move |request| {
                let (gate, session) = (Arc::clone(&gate), Arc::clone(&session));
                async move { Ok::<_, Infallible>(respond(&gate, session, request).await) }
            });
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    }
}

impl Gate {
    /// The path after the token, if the request may pass.
    fn admit<'r>(&self, request: &'r Request<Incoming>) -> Option<&'r str> {
        // Another name for this address is how a foreign page would reach it. Browsers leave out port 80.
        let host = request.headers().get(header::HOST)?.to_str().ok()?;
        let is_here = host == self.host || Some(host) == self.host.strip_suffix(":80");
        let (token, rest) = request.uri().path().strip_prefix('/')?.split_once('/')?;
        // It takes as long wherever they differ.
        let difference = token
            .bytes()
            .zip(self.token.bytes())
            .fold(0, |bits, (a, b)| bits | (a ^ b));
        (is_here && token.len() == self.token.len() && difference == 0).then_some(rest)
    }
}

async fn respond(gate: &Gate, session: Arc<Session>, request: Request<Incoming>) -> Reply {
    match (request.method(), gate.admit(&request)) {
        (_, None) => refusal(
            StatusCode::FORBIDDEN,
            "open the URL that `bytespec explore` printed",
        ),
        (&Method::GET, Some("")) => reply(StatusCode::OK, "text/html; charset=utf-8", page::live()),
        (&Method::POST, Some("changes")) => match body(request).await {
            Ok(seen) => {
                session.change_after(seen).await;
                reply(StatusCode::OK, "application/json", "null")
            }
            Err(refusal) => refusal,
        },
        (&Method::POST, Some("api")) => match body(request).await {
            Ok(question) => answer(session, question).await,
            Err(refusal) => refusal,
        },
        _ => refusal(StatusCode::NOT_FOUND, "there is nothing here"),
    }
}

async fn body<T: serde::de::DeserializeOwned>(
    request: Request<Incoming>,
) -> std::result::Result<T, Reply> {
    let body = Limited::new(request.into_body(), MAX_REQUEST)
        .collect()
        .await;
    let body = body.map_err(|error| refusal(StatusCode::PAYLOAD_TOO_LARGE, error))?;
    serde_json::from_slice(&body.to_bytes())
        .map_err(|error| refusal(StatusCode::BAD_REQUEST, error))
}

async fn answer(session: Arc<Session>, question: Question) -> Reply {
    match tokio::task::spawn_blocking(move || api::answer(&session, question)).await {
        Ok(Ok(Answer::Json(json))) => reply(StatusCode::OK, "application/json", json),
        Ok(Ok(Answer::Bytes(bytes))) => reply(StatusCode::OK, "application/octet-stream", bytes),
        // A value that does not fit is an answer for the person, not a fault of the request.
        Ok(Err(reason)) => reply(StatusCode::OK, "text/plain; charset=utf-8", reason),
        Err(error) => refusal(StatusCode::INTERNAL_SERVER_ERROR, error),
    }
}

fn refusal(status: StatusCode, reason: impl ToString) -> Reply {
    reply(status, "text/plain; charset=utf-8", reason.to_string())
}

fn reply(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Response::new(Full::new(body.into()));
    *reply.status_mut() = status;
    for (name, value) in [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
    ] {
        reply
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    reply
}
