//! A load generator that leaves most of the machine to the server: one thread, many connections.

use std::{net::SocketAddr, sync::Arc, time::Instant};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    task::JoinSet,
};

const CONNECTIONS: usize = 64;

pub fn request(line: &str, token: &str, body: &str) -> String {
    let head =
        format!("Host: lobby\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json");
    format!(
        "{line} HTTP/1.1\r\n{head}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

async fn exchange(stream: &mut BufReader<TcpStream>, request: &str) -> Vec<u8> {
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut head = String::new();
    while stream.read_line(&mut head).await.unwrap() > 2 {}
    head.make_ascii_lowercase();
    let length = head
        .lines()
        .find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.expect(&head)];
    stream.read_exact(&mut body).await.unwrap();
    assert!(
        head.starts_with("http/1.1 200"),
        "{}",
        String::from_utf8_lossy(&body)
    );
    body
}

/// The bodies of the answers, in order, and the microseconds that they took for each.
pub fn send_all(server: SocketAddr, requests: Vec<String>) -> (Vec<Vec<u8>>, f64) {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let (share, requests) = (requests.len().div_ceil(CONNECTIONS), Arc::new(requests));
    let start = Instant::now();
    let mut parts = runtime.unwrap().block_on(async {
        let work = (0..requests.len()).step_by(share).map(|first| {
            let requests = requests.clone();
            async move {
                let mut stream = BufReader::new(TcpStream::connect(server).await.unwrap());
                let mut answers = Vec::new();
                for request in requests[first..].iter().take(share) {
                    answers.push(exchange(&mut stream, request).await);
                }
                (first, answers)
            }
        });
        JoinSet::from_iter(work).join_all().await
    });
    let micros = start.elapsed().as_secs_f64() * 1e6 / requests.len() as f64;
    parts.sort_by_key(|it| it.0);
    (parts.into_iter().flat_map(|it| it.1).collect(), micros)
}

pub fn get(server: SocketAddr, path: &str) -> String {
    let (mut answers, _) = send_all(server, vec![request(&format!("GET {path}"), "", "")]);
    String::from_utf8(answers.remove(0)).unwrap()
}
