//! The tokio codec, over a loopback socket.

use bytespec::prelude::*;
use bytespec::tokio::Codec;
use bytespec::{ErrorKind, Layout, Options};
use futures_util::{SinkExt, StreamExt};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Decoder, Encoder, Framed};

use crate::{counting, fails};

#[derive(Layout, Clone, Debug, PartialEq)]
#[bytespec(endian = big, magic = b"N")]
struct Note {
    #[bytespec(count = u32)]
    text: String,
    last: u8,
}

fn note(text: &str) -> Note {
    Note {
        text: text.into(),
        last: 1,
    }
}

/// Runs `test` on the two ends of a connection.
fn connected(test: impl AsyncFnOnce(TcpStream, TcpStream)) {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build();
    runtime.unwrap().block_on(async {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap())
            .await
            .unwrap();
        test(client, listener.accept().await.unwrap().0).await;
    });
}

#[test]
fn frames_go_both_ways() {
    connected(async |client, server| {
        let mut client = Framed::new(client, Codec::<Note>::new());
        let echo = tokio::spawn(async {
            let mut server = Framed::new(server, Codec::<Note>::new());
            while let Some(note) = server.next().await {
                server.send(note.unwrap()).await.unwrap();
            }
        });
        for sent in [note(""), note("hello"), note(&"long".repeat(50_000))] {
            client.send(sent.clone()).await.unwrap();
            assert_eq!(client.next().await, Some(Ok(sent)));
        }
        drop(client);
        echo.await.unwrap();
    });
}

#[test]
fn a_frame_that_is_too_large_is_refused_before_it_arrives() {
    connected(async |mut client, server| {
        let mut server = Framed::new(server, Codec::<Note>::new().max_frame_size(8));
        client
            .write_all(b"N\0\0\0\x02hi\x01N\0\0\0\x04")
            .await
            .unwrap();
        assert_eq!(server.next().await, Some(Ok(note("hi"))));
        fails(server.next().await.unwrap(), ErrorKind::Limit, "", 8);
        assert_eq!(
            server.send(note("abc")).await.unwrap_err().kind(),
            ErrorKind::Limit
        );
    });
}

#[test]
fn a_connection_that_ends_inside_a_frame_is_truncated() {
    connected(async |mut client, server| {
        client
            .write_all(b"N\0\0\0\0\x01N\0\0\0\x02h")
            .await
            .unwrap();
        drop(client);
        let mut server = Framed::new(server, Codec::<Note>::new());
        assert_eq!(server.next().await, Some(Ok(note(""))));
        fails(
            server.next().await.unwrap(),
            ErrorKind::Truncated,
            "text",
            11,
        );
    });
}

#[test]
fn bytes_that_come_one_by_one_allocate_nothing_until_the_last() {
    let (mut codec, mut buffer) = (Codec::<Note>::new(), BytesMut::with_capacity(64));
    for &byte in b"N\0\0\0\x02hi" {
        buffer.extend_from_slice(&[byte]);
        assert_eq!(counting(|| codec.decode(&mut buffer)), (Ok(None), 0));
    }
    buffer.extend_from_slice(&[1]);
    assert_eq!(codec.decode(&mut buffer), Ok(Some(note("hi"))));
}

#[test]
fn options_give_the_byte_order() {
    let (mut codec, mut buffer) = (
        Codec::<u16, _>::with(Options::new().endian(Le)),
        BytesMut::new(),
    );
    codec.encode(0x102, &mut buffer).unwrap();
    assert_eq!(buffer[..], [2, 1]);
    assert_eq!(codec.decode(&mut buffer), Ok(Some(0x102)));
}
