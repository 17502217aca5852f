//! `prune`: erases what has expired, one session, a folder's, a repository's or all.

use super::Reply;
use super::grammar::{PRUNE_ALL, REPOSITORY, STORE, YES};
use super::holding::{Holding, place_of};
use super::ids::{self, Named};
use super::verb_line::VerbLine;
use crate::history::Card;
use crate::history::head::{Found, Head};
use crate::host::extensions::OtherEffect;
use crate::host::problem::{Problem, Result};
use crate::index::update::{Effort, catch_up};
use crate::removal::{expiry, pruning};
use crate::session::Workspace;
use crate::store::handoffs::HandoffId;
use crate::store::session::{Access, SessionFolder};
use crate::text::{count, one_line};
use crate::wit::{Outcome, ReplyStyle};
use serde_json::{Value, json};

const MAX_NAMED: usize = 10;
/// A driver ends a task at 100,000 effects.
const MAX_AT_ONCE: usize = 4_000;

enum Target<'a> {
    Expired,
    Session(&'a str),
    /// The sessions of the working folder.
    Folder,
    /// This one, if the id is empty.
    Repository(&'a str),
    Store,
}

impl<'a> Target<'a> {
    fn of(line: &VerbLine<'a>) -> Result<Self> {
        let id = line.text;
        let flags: Vec<&str> = [PRUNE_ALL, REPOSITORY, STORE]
            .iter()
            .filter(|flag| line.has(flag))
            .map(|flag| flag.name)
            .collect();
        match flags[..] {
            [] if id.is_empty() => Ok(Self::Expired),
            [] => Ok(Self::Session(id)),
            ["all"] if id.is_empty() => Ok(Self::Folder),
            ["repository"] => Ok(Self::Repository(id)),
            ["store"] if id.is_empty() => Ok(Self::Store),
            _ => Err(Problem::new("give one of an id, `--all`, `--repository` and `--store`")),
        }
    }
}

/// `is_upgrading` says that part of the store is still in format 1, where nothing can be erased.
pub async fn prune(
    workspace: &Workspace,
    line: &VerbLine<'_>,
    style: ReplyStyle,
    is_upgrading: bool,
) -> Result<Reply> {
    let target = Target::of(line)?;
    if !matches!(target, Target::Session(_)) && !workspace.situation.is_owner_present() {
        return Err(Problem::new(
            "this session can erase only itself: give its id, or that of one of its handoffs",
        ));
    }
    if is_upgrading {
        return Err(Problem::new("nothing was erased, since the store is being upgraded"));
    }
    let consent = Consent { is_given: line.has(&YES), may_ask: style != ReplyStyle::Json };
    match target {
        Target::Expired => erase_expired(workspace).await,
        Target::Session(id) => erase_session(workspace, id, consent).await,
        Target::Folder => erase_folder(workspace).await,
        Target::Repository(id) => erase_repository(workspace, id, consent).await,
        Target::Store => erase_store(workspace, consent).await,
    }
}

/// The field's name is released.
fn erased_count(sessions: usize) -> Value {
    json!({ "erased_chains": sessions })
}

async fn erase_expired(workspace: &Workspace) -> Result<Reply> {
    let (repository, today) = (workspace.repository(), workspace.store().today());
    let swept = expiry::sweep(repository, today, MAX_AT_ONCE, Effort::LARGE, &workspace.salt(8)).await?;
    let text = match repository.retained_days {
        Some(days) => {
            format!("Erased {} unused for {}", count(swept.sessions, "session"), count(days as usize, "day"))
        }
        None => "Erased nothing, since `retain` is forever".into(),
    };
    let more = if swept.has_more { " More have expired, so give the command again." } else { "" };
    match swept.problem {
        Some(problem) => Err(Problem::new(format!("{text}, but not all: {problem}"))),
        None => Ok(Reply::new(format!("{text}.{more}"), erased_count(swept.sessions))),
    }
}

async fn erase_session(workspace: &Workspace, id: &str, consent: Consent) -> Result<Reply> {
    let folder = find_erasable(workspace, id).await?;
    if folder.repository.name != workspace.repository().name {
        let place = place_of(folder.repository.path().await?.as_deref());
        consent.obtain(workspace, &format!("That session is another repository's: {place}")).await?;
    }
    let takers = takers_of(&folder).await?;
    let mut reply = erase_sessions(workspace, vec![folder]).await?;
    if !takers.is_empty() && workspace.situation.is_owner_present() {
        reply.text += &format!(
            "\nThis work goes on in {}, whose briefs now lack all of it. Pin any rule there that still holds.",
            takers.join(" and ")
        );
    }
    Ok(reply)
}

/// The sessions that continue this one, and are still in the store.
async fn takers_of(folder: &SessionFolder) -> Result<Vec<String>> {
    let mut takers = Vec::new();
    for name in folder.continued_by().await?.iter().take(MAX_NAMED) {
        if let Found::Sound(head) = Head::find(&folder.repository.session(name), Access::Shared).await? {
            takers.push(format!(
                "{} session {}",
                one_line(&head.card.host, 40),
                one_line(&head.card.session, 120)
            ));
        }
    }
    Ok(takers)
}

/// A session is found by its folder too, so that one which has expired or is damaged can be erased.
async fn find_erasable(workspace: &Workspace, id: &str) -> Result<SessionFolder> {
    let (source, repository) = (workspace.source(), workspace.repository());
    let folder = match ids::find_anywhere(source, id).await? {
        Some(Named::Handoff(handoff)) => repository.session(&handoff.own.session),
        Some(Named::Session(session)) => session.folder,
        None => match HandoffId::parse(id) {
            Some(id) => repository
                .session(&repository.handoff(&id).await?.map_or(id.session(), |found| found.own.session)),
            None => repository.session_with_id(id).await?,
        },
    };
    let may_erase = source.situation.is_owner_present()
        || folder.name == source.own.name
        || (!source.situation.runs_for_owner()
            && source.own.state().await?.links.iter().any(|link| link.session == folder.name));
    match (may_erase, folder.store().list(&folder.root()).await?.is_empty()) {
        (true, false) => Ok(folder),
        // A gateway's chat must not learn which others exist.
        (false, false) if source.situation.runs_for_owner() => {
            Err(Problem::new("a headless session can erase only itself: give `baton prune ID` in a shell"))
        }
        _ => Err(ids::unknown()),
    }
}

async fn erase_folder(workspace: &Workspace) -> Result<Reply> {
    let (repository, mut folders, mut damaged) = (workspace.repository(), Vec::new(), 0);
    for name in repository.session_names().await? {
        let folder = repository.session(&name);
        match Head::find(&folder, Access::Shared).await? {
            Found::Sound(head) if repository.is_here(&head.card.folder_name) => folders.push(folder),
            Found::Damaged => damaged += 1,
            Found::Sound(_) | Found::Nothing => {}
        }
    }
    let mut reply = erase_sessions(workspace, folders).await?;
    if damaged > 0 {
        reply.text += &format!(
            "\nNot erased: {}, whose folder Baton cannot tell. `baton prune ID` erases one, and `baton prune --repository` all of this repository's sessions.",
            count(damaged, "damaged session")
        );
    }
    reply.fields["damaged_sessions_left"] = damaged.into();
    Ok(reply)
}

/// One failure does not stop the rest.
async fn erase_sessions(workspace: &Workspace, folders: Vec<SessionFolder>) -> Result<Reply> {
    let (mut cards, mut problem, mut copied_pins) = (Vec::new(), None, false);
    for folder in folders.iter().take(MAX_AT_ONCE) {
        copied_pins |= folders.len() == 1 && has_passed_pins_on(folder).await?;
        match pruning::prune_session(folder).await {
            Ok(card) => cards.push((folder, card)),
            Err(failure) => problem = Some(failure),
        }
    }
    if let Some(folder) = folders.first().filter(|_| !cards.is_empty()) {
        let purged = catch_up(&folder.repository, Effort::LARGE, &[], &workspace.salt(8)).await;
        problem = problem.or(purged.err());
    }
    let mut text = format!("Erased {}", count(cards.len(), "session"));
    if let Some(problem) = problem {
        return Err(Problem::new(format!("{text}, but not all: {problem}")));
    }
    // A reply may go into a transcript, so it names a session without its words.
    let entry = |(_, card): &(_, Option<Card>)| {
        let Some(card) = card else { return "\n  a session whose files were damaged".into() };
        let age = crate::text::time::ago(card.active_ms, workspace.stamp.now_ms);
        format!("\n  {} session {}, {age}", one_line(&card.host, 40), one_line(&card.session, 120))
    };
    text += if cards.is_empty() { "." } else { ", which Baton will not record again:" };
    text.extend(cards.iter().take(MAX_NAMED).map(entry));
    if cards.len() > MAX_NAMED {
        text += &format!("\n  and {} more", cards.len() - MAX_NAMED);
    }
    if folders.len() > MAX_AT_ONCE {
        text += "\nMore are left, so give the command again.";
    }
    if copied_pins {
        text += "\nA session that took its work keeps its own copy of the pins, until `unpin` there.";
    }
    let mut fields = erased_count(cards.len());
    let id = |(folder, card): (&SessionFolder, Option<Card>)| {
        card.map_or(folder.name.to_string(), |card| card.session)
    };
    fields["erased_sessions"] = cards.into_iter().map(id).collect();
    Ok(Reply::new(text, fields))
}

async fn has_passed_pins_on(folder: &SessionFolder) -> Result<bool> {
    Ok(!folder.continued_by().await?.is_empty() && !folder.pins().read().await?.is_empty())
}

#[derive(Clone, Copy)]
struct Consent {
    is_given: bool,
    may_ask: bool,
}

impl Consent {
    /// Fails, with the list, unless the user agrees that these go.
    async fn obtain_for(self, workspace: &Workspace, holdings: &[Holding]) -> Result<()> {
        match holdings.is_empty() {
            true => Ok(()),
            false => self.obtain(workspace, &format!("This erases, for good:{}", headings(holdings))).await,
        }
    }

    async fn obtain(self, workspace: &Workspace, question: &str) -> Result<()> {
        if self.is_given {
            return Ok(());
        }
        let confirm = OtherEffect::Confirm { question: format!("{question}\nErase?") };
        let answer = if self.may_ask { Some(workspace.host.perform(confirm.into()).await) } else { None };
        match answer {
            Some(Ok(Outcome::Done)) => Ok(()),
            Some(Ok(Outcome::Missing)) => {
                Err(Problem::new("nothing was erased. With `--yes`, Baton does not ask"))
            }
            // A host that cannot ask gets the question as the reply.
            _ => Err(Problem::new(format!("{question}\nNothing was erased. To go ahead, add `--yes`."))),
        }
    }
}

fn headings(holdings: &[Holding]) -> String {
    holdings.iter().map(|holding| format!("\n  {}", holding.heading())).collect()
}

fn erased_whole(holdings: &[Holding]) -> Reply {
    let text = match holdings.is_empty() {
        true => "Nothing was on record.".into(),
        false => format!(
            "Erased:{}\nBaton will not record these sessions again. The hosts' own transcripts stay.",
            headings(holdings)
        ),
    };
    let mut fields = erased_count(holdings.iter().map(Holding::sessions).sum());
    fields["erased_repositories"] = holdings.iter().map(Holding::fields).collect();
    Reply::new(text, fields)
}

async fn erase_repository(workspace: &Workspace, id: &str, consent: Consent) -> Result<Reply> {
    // Flags stand before a verb's words, and a user may well put this one last.
    let (id, consent) = match id.strip_suffix("--yes") {
        Some(id) => (id.trim_end(), Consent { is_given: true, ..consent }),
        None => (id, consent),
    };
    let own = workspace.repository();
    let repository = if id.is_empty() { own.clone() } else { own.with_id(id).await? };
    let holdings: Vec<Holding> =
        Holding::of(workspace.source(), repository.clone()).await?.into_iter().collect();
    consent.obtain_for(workspace, &holdings).await?;
    pruning::prune_repository(&repository).await?;
    Ok(erased_whole(&holdings))
}

async fn erase_store(workspace: &Workspace, consent: Consent) -> Result<Reply> {
    let holdings = Holding::of_all(workspace.source()).await?;
    consent.obtain_for(workspace, &holdings).await?;
    pruning::prune_store(workspace.repository()).await?;
    Ok(erased_whole(&holdings))
}
