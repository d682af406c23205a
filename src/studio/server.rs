//! Serves the page and its requests, to nobody but the holder of the token.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};

use super::page;
use super::supervisor::Supervisor;
use crate::eval::Cancel;

const MAX_REQUEST_BYTES: usize = 16 << 20;

pub(crate) struct Server {
    listener: TcpListener,
    site: Arc<Site>,
}

struct Site {
    port: u16,
    token: String,
    /// A command's arguments can be read by other users, so a browser is launched with this secret, which works once.
    ticket: String,
    is_ticket_spent: AtomicBool,
    supervisor: Supervisor,
}

impl Server {
    /// Port 0 is any that is free.
    pub fn bind(port: u16, supervisor: Supervisor) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let port = listener.local_addr()?.port();
        let site = Site {
            port,
            token: page::secret(),
            ticket: page::secret(),
            is_ticket_spent: AtomicBool::new(false),
            supervisor,
        };
        Ok(Self { listener, site: Arc::new(site) })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.site.port, self.site.token)
    }

    pub fn launch_address(&self) -> String {
        format!("http://127.0.0.1:{}/?ticket={}", self.site.port, self.site.ticket)
    }

    /// Returns only on an error.
    pub fn serve(self) -> io::Result<()> {
        let routes = Router::new()
            .route("/", get(|| async { Html(page::live()) }))
            .route("/api", post(relay))
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .layer(from_fn_with_state(Arc::clone(&self.site), guard))
            .with_state(self.site);
        self.listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime
            .block_on(async { axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes).await })
    }
}

/// The page cancels a request by closing its connection, which drops the future that holds this.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

async fn relay(State(site): State<Arc<Site>>, body: String) -> Response {
    // The worker reads one request a line. In JSON a raw line break can only be white space.
    let request = body.replace(['\n', '\r'], " ");
    let cancel = Cancel::new();
    let _guard = CancelOnDrop(cancel.clone());
    let ask = move || site.supervisor.ask(&request, &cancel);
    match tokio::task::spawn_blocking(ask).await {
        Ok(answer) => ([(header::CONTENT_TYPE, "application/json")], answer).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let mut response = if !site.is_own_page(&request) {
        forbidden("The studio answers only its own page, at 127.0.0.1.\n")
    } else if has_secret(&request, "token", &site.token) {
        next.run(request).await
    } else if has_secret(&request, "ticket", &site.ticket)
        && !site.is_ticket_spent.swap(true, Ordering::Relaxed)
    {
        Redirect::to(&format!("/?token={}", site.token)).into_response()
    } else {
        forbidden("Open the whole address that `gatta studio` printed, with its token.\n")
    };
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // The address holds the token. `no-referrer` would also blank the Origin of the page's own requests.
        (header::REFERRER_POLICY, "same-origin"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn forbidden(message: &'static str) -> Response {
    (StatusCode::FORBIDDEN, message).into_response()
}

impl Site {
    /// Checking `Host` stops DNS rebinding, and checking `Origin` stops a request from another site's script.
    fn is_own_page(&self, request: &Request) -> bool {
        let is_ours = |value: &HeaderValue, scheme: &str| {
            let port = if self.port == 80 { String::new() } else { format!(":{}", self.port) };
            ["127.0.0.1", "localhost"].iter().any(|name| *value == format!("{scheme}{name}{port}"))
        };
        let headers = request.headers();
        headers.get(header::HOST).is_some_and(|host| is_ours(host, ""))
            && headers.get(header::ORIGIN).is_none_or(|origin| is_ours(origin, "http://"))
    }
}

fn has_secret(request: &Request, name: &str, secret: &str) -> bool {
    let mut pairs =
        request.uri().query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
    pairs.find(|(given, _)| *given == name).is_some_and(|(_, value)| is_same_secret(value, secret))
}

/// A constant-time comparison, so that the time taken does not reveal how much of a guess was right.
fn is_same_secret(given: &str, secret: &str) -> bool {
    given.len() == secret.len()
        && given.bytes().zip(secret.bytes()).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0
}
