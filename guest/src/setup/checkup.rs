//! `doctor`'s look at the hosts. Each gets its gravest fault alone, since the rest would follow from it.

use super::hosts::{HOSTS, KnownHost, is_older};
use super::internal::{Inspection, Listing};
use super::sign::Sign;
use super::{Facts, VERSION};
use crate::settings::SetupFault;
use crate::store::Store;
use crate::text::time::{self, DAY_MS, MINUTE_MS};
use crate::wit::Host;

/// A host may note a session's first prompt a moment after its hook has run.
const SIGN_SLACK_MS: u64 = MINUTE_MS;
/// After this, the Baton that left a sign may well be gone.
const SIGN_LIFE_MS: u64 = 7 * DAY_MS;

pub async fn check_hosts(store: &Store, here: &Host) -> Vec<SetupFault> {
    let facts_of = |name| Facts { name, pairs: &here.extra };
    let mut newest = VERSION.to_owned();
    let mut hosts = Vec::new();
    for host in HOSTS {
        let (facts, sign) = (facts_of(host.name), Sign::read(store, host.name).await);
        // Inside a session, a sign is all that is known of the other hosts.
        let signed = sign.as_ref().filter(|sign| {
            facts_of(&here.name).known().is_some() && store.now_ms.saturating_sub(sign.at_ms) < SIGN_LIFE_MS
        });
        let is_here = host.name == here.name;
        let found = Inspection::read(host.name, &here.extra);
        let version =
            found.baton_version.clone().or(signed.filter(|_| !is_here).map(|sign| sign.baton.clone()));
        if let Some(version) = version.filter(|version| is_older(&newest, version)) {
            newest = version;
        }
        hosts.push((facts, found, sign));
    }

    let mut faults = Vec::new();
    for (facts, found, sign) in &hosts {
        faults.extend(check(*facts, found, sign.as_ref(), &newest, store));
    }
    let own = Facts::own(here);
    if own.known().is_none() {
        faults.extend(own.shortcomings());
    }
    if newest != VERSION {
        let fix = match own.known() {
            Some(host) => format!("Run `baton install {}` with the newer one.", host.name),
            None => "Get the newest `baton` command.".into(),
        };
        faults.push(SetupFault {
            what: format!("This is Baton {VERSION}, but a host has Baton {newest}."),
            fix,
        });
    }
    faults
}

fn check(
    facts: Facts,
    found: &Inspection,
    sign: Option<&Sign>,
    newest: &str,
    store: &Store,
) -> Vec<SetupFault> {
    if facts.is_unfit() {
        return facts.shortcomings();
    }
    if let Some(fault) = set_up_fault(facts, found, sign, newest, store) {
        // A version that Baton does not know may be the cause.
        return facts.too_new().into_iter().chain([fault]).collect();
    }
    match facts.shortcomings() {
        faults if faults.is_empty() => {
            sign.map_or(faults, |sign| shortcomings_at_last_run(facts, found, sign))
        }
        faults => faults,
    }
}

/// Why this host would not run a command of Baton's, if it were started now.
pub fn obstacle(host: &KnownHost, found: Inspection) -> Option<SetupFault> {
    let facts = Facts { name: host.name, pairs: &found.clone().pairs(host.name) };
    if facts.is_unfit() { facts.shortcomings().into_iter().next() } else { loading_fault(facts, &found) }
}

fn loading_fault(facts: Facts, found: &Inspection) -> Option<SetupFault> {
    let (name, title) = (facts.name, facts.title());
    let install = format!("Run `baton install {name}`");
    let fault = |what, fix| Some(SetupFault { what, fix });
    if let Some(cause) = &found.settings_error {
        let cause = cause.trim_end().trim_end_matches('.');
        return fault(
            format!("Baton cannot read the settings of {title}: {cause}."),
            "Correct that file.".into(),
        );
    }
    match found.listing {
        Some(Listing::Missing) => {
            return fault(format!("{title} is on the PATH, but has no Baton."), install + ".");
        }
        Some(Listing::Disabled) => {
            let fix = match &found.enable_command {
                Some(command) => format!("Run `{command}`."),
                None => format!("Enable it in {title}'s own settings."),
            };
            return fault(format!("Baton is installed for {name}, but is not enabled there."), fix);
        }
        Some(Listing::Enabled) | None => {}
    }
    if let Some(setting) = &found.blocking_setting {
        return fault(
            format!("{title} runs none of Baton's hooks, because of {setting}."),
            "Take that setting out.".into(),
        );
    }
    if let Some(program) = &found.missing_program {
        return fault(
            format!("Baton's hooks in the settings of {title} run {program}, which is gone."),
            "Run `baton hook install`, or `baton hook uninstall` if you use the plugin.".into(),
        );
    }
    if let Some(cause) = &found.load_error {
        let cause = cause.trim_end_matches('.');
        return fault(format!("Baton fails to load in {title}: {cause}."), install + ".");
    }
    if let Some(hooks) = &found.untrusted_hooks {
        return fault(
            format!(
                "{title} does not run these hooks of Baton's, which are not trusted or not enabled: {hooks}."
            ),
            format!(
                "Start {title}, and trust them when it asks, or under `/hooks`. Each upgrade needs that again."
            ),
        );
    }
    None
}

fn set_up_fault(
    facts: Facts,
    found: &Inspection,
    sign: Option<&Sign>,
    newest: &str,
    store: &Store,
) -> Option<SetupFault> {
    if let Some(fault) = loading_fault(facts, found) {
        return Some(fault);
    }
    let (install, title) = (format!("Run `baton install {}`", facts.name), facts.title());
    let fault = |what, fix| Some(SetupFault { what, fix });
    if let Some(version) = found.baton_version.as_ref().filter(|version| is_older(version, newest)) {
        return fault(
            format!("{title} has Baton {version}, though {newest} is on this machine too."),
            format!("{install} with Baton {newest}."),
        );
    }
    let began = time::ago(unheard_session(found, sign).filter(|_| store.is_readable())?, store.now_ms);
    fault(
        format!("Baton's hooks did not fire in the latest session of {title}, which began {began}."),
        format!(
            "{install}, and start {title} again. If you give it a BATON_HOME of its own, give `doctor` the same."
        ),
    )
}

/// When the host's latest session began, if Baton was set up by then and yet has left no sign since.
fn unheard_session(found: &Inspection, sign: Option<&Sign>) -> Option<u64> {
    let (began_ms, set_up_ms) = (found.session_began_ms?, found.set_up_ms?);
    let is_heard = sign.is_some_and(|sign| sign.at_ms.saturating_add(SIGN_SLACK_MS) >= began_ms);
    (began_ms > set_up_ms && !is_heard).then_some(began_ms)
}

/// Only a running adapter sees what its host lacks. That holds for as long as neither has been upgraded.
fn shortcomings_at_last_run(facts: Facts, found: &Inspection, sign: &Sign) -> Vec<SetupFault> {
    let then = Facts { name: facts.name, pairs: &sign.pairs(facts.name) };
    let is_same = found.baton_version.as_ref() == Some(&sign.baton)
        && facts.version().is_some_and(|version| then.version() == Some(version));
    if is_same { then.shortcomings() } else { Vec::new() }
}
