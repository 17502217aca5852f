//! Secrets inside addresses.

use super::look::is_scrambled;
use super::placeholder::is_placeholder;
use super::shapes::is_key_body;
use super::{MARK, Span, near, near_before, run_end};

/// Whoever knows the rest of such an address can post to it.
const WEBHOOKS: [&str; 3] =
    ["hooks.slack.com/services/", "discord.com/api/webhooks/", "api.telegram.org/bot"];

fn ends_address(c: char) -> bool {
    c <= ' ' || matches!(c, '"' | '\'' | '`' | '<' | '>')
}

/// Documentation writes `user:password@host`.
fn is_password(given: &str) -> bool {
    given != MARK
        && (is_scrambled(given) || !is_placeholder(given))
        && !matches!(given, "password" | "pass" | "PASSWORD")
}

/// The password of `user:password@tcp(host)`, a database address with no scheme.
pub fn in_go_dsn(text: &str, protocol: &Span) -> Option<Span> {
    let is_protocol = matches!(&text[protocol.clone()], "tcp" | "unix");
    let before = text[..protocol.start].strip_suffix('@').filter(|_| is_protocol)?;
    let credentials = near_before(before, before.len(), 128).rsplit(ends_address).next()?;
    let (_, password) = credentials.rsplit("://").next()?.split_once(':')?;
    is_password(password).then_some(before.len() - password.len()..before.len())
}

/// `start` is just after `://`.
pub fn in_url(text: &str, start: usize) -> Option<Span> {
    let url = near(text, start, 512).split(ends_address).next()?;
    let url = url.split_once("://").map_or(url, |(first, _)| first);
    if let Some(hook) = WEBHOOKS.iter().find(|hook| url.starts_with(**hook)) {
        return is_key_body(&url[hook.len()..]).then_some(start + hook.len()..start + url.len());
    }
    let credentials = credentials(url)?;
    let Some((user, password)) = credentials.split_once(':') else {
        return (!credentials.contains('/') && is_key_body(credentials))
            .then_some(start..start + credentials.len());
    };
    let is_port =
        password.split_once('/').is_some_and(|(port, _)| port.bytes().all(|byte| byte.is_ascii_digit()));
    if is_key_body(user) && !user.contains(['/', '.']) {
        return Some(start..start + credentials.len());
    }
    (!user.contains('/') && !is_port && is_password(password))
        .then_some(start + user.len() + 1..start + credentials.len())
}

/// A password may hold `@` and `/` unescaped, so it ends at the first `@` that a dotted name or a port
/// follows, or else at the last.
fn credentials(url: &str) -> Option<&str> {
    let starts_host = |at: &usize| {
        let end = run_end(url, at + 1, |byte| byte != b'/' && byte != b'@');
        url[*at..end].contains(['.', ':']) && !url[end..].starts_with('@')
    };
    let last = url.rfind('@')?;
    Some(&url[..memchr::memchr_iter(b'@', url.as_bytes()).find(starts_host).unwrap_or(last)])
}
