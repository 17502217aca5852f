//! `take --in`: starts another host, which then takes the work itself.
//!
//! So the link, the pins and the first turn are those of any `take`, and nothing waits in between for a session that
//! may never come.

use super::Reply;
use super::grammar::{FILE, FROM, LAST};
use super::verb_line::VerbLine;
use crate::host::problem::{Problem, Result};
use crate::session::Workspace;
use crate::settings::amount::refusal;
use crate::setup::internal::{FoundHost, LaunchEffect};
use crate::setup::{self, KnownHost, is_plain_id};
use crate::text::printable;
use crate::wit::Outcome;
use crate::wording::limits;
use crate::wording::portable::for_shell;
use serde_json::Value;

/// Refuses before anything is chosen or stored.
pub async fn check(workspace: &Workspace, line: &VerbLine<'_>, host: &str) -> Result<()> {
    let Some(host) = KnownHost::called(host) else {
        return Err(refusal(
            host,
            &limits::unknown_host(&KnownHost::commands(), &installed(workspace).await),
        ));
    };
    let (situation, work) = (&workspace.situation, chosen_work(line));
    if !situation.is_shell() {
        let own =
            Some(workspace.session_id.as_str()).filter(|id| workspace.settings.records() && is_plain_id(id));
        return Err(Problem::new(match work.is_empty() {
            true => limits::needs_a_shell_for_this_session(own, host.command),
            false => limits::needs_a_shell(&work, host.command),
        }));
    }
    if situation.is_agents_shell() {
        return Err(Problem::new(limits::NOT_FOR_AN_AGENT));
    }
    let found = match workspace.host.perform(LaunchEffect::Find { host: host.name }.into()).await {
        Ok(Outcome::Other(answer)) => FoundHost::read(host.name, &answer.fields),
        Ok(Outcome::Missing) => {
            let installed = installed(workspace).await;
            return Err(Problem::new(limits::not_on_the_path(host.title, host.command, &installed)));
        }
        _ => return Err(Problem::new(limits::needs_a_shell(&work, host.command))),
    };
    if found.is_json_expected {
        return Err(Problem::new(limits::NOT_WITH_JSON));
    }
    if let Some(fault) = setup::obstacle(host, found.inspection) {
        return Err(Problem::new(fault.line() + limits::THEN_AGAIN));
    }
    if found.lacks_terminal {
        return Err(Problem::new(limits::needs_a_terminal(host.title)));
    }
    Ok(())
}

/// The options by which the user has picked the work, as a shell reads them.
fn chosen_work(line: &VerbLine) -> String {
    let written = [FILE, FROM, LAST].into_iter().filter_map(|flag| {
        let value = line.value(&flag)?;
        Some(match flag.value {
            Some(_) => format!(" --{} {}", flag.name, for_shell(&printable(value))),
            None => format!(" --{}", flag.name),
        })
    });
    written.collect()
}

/// `id` names the work as `take --from` would.
pub async fn start(workspace: &Workspace, host: &str, id: &str) -> Result<Reply> {
    if !is_plain_id(id) {
        return Err(refusal(id, limits::ID_IS_NOT_PLAIN));
    }
    let host = KnownHost::called(host).expect("`check` has refused any other");
    let start = LaunchEffect::Start { host: host.name, id };
    workspace.host.act(start.into()).await?;
    Ok(Reply::new("", Value::Null))
}

/// The commands of the hosts that are on the PATH. Only the `baton` command can tell.
async fn installed(workspace: &Workspace) -> Vec<&'static str> {
    match workspace.host.perform(LaunchEffect::ListHosts.into()).await {
        Ok(Outcome::Listed(hosts)) => {
            hosts.names.iter().filter_map(|name| Some(KnownHost::named(name)?.command)).collect()
        }
        _ => Vec::new(),
    }
}
