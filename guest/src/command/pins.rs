//! `pin` and `unpin`: rules that every brief opens with.

use super::Reply;
use super::grammar::PROJECT;
use super::verb_line::VerbLine;
use crate::history::{Source, fork_points, keep_card};
use crate::host::problem::{Problem, Result};
use crate::memory::pins::{can_tell_model, give_changes};
use crate::session::Workspace;
use crate::store::marks::Mark;
use crate::store::pins::{MAX_PIN_CHARS, MAX_PINS, Pin, Pins};
use crate::text::{clean, one_line, width};
use crate::wording::notices;
use serde_json::{Value, json};

/// Whose pins a line is about.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Session,
    Repository,
}

impl Holder {
    fn of(source: Source, line: &VerbLine) -> Result<Self> {
        match line.value(&PROJECT) {
            Some(_) if source.situation.runs_for_owner() => Ok(Self::Repository),
            Some(_) => Err(Problem::new("only the machine's owner has a project's pins")),
            None if source.session.is_empty() => {
                Err(Problem::new("this belongs to one session: name it with --session ID, or use --project"))
            }
            None => Ok(Self::Session),
        }
    }

    fn pins(self, source: Source) -> Pins {
        if self == Self::Session { source.own.pins() } else { source.own.repository.pins() }
    }

    fn proposed_pins(self, source: Source) -> Pins {
        if self == Self::Session { source.own.proposed_pins() } else { source.own.repository.proposed_pins() }
    }

    fn flag(self) -> &'static str {
        if self == Self::Session { "" } else { " --project" }
    }
}

/// A holder's pins, as they are numbered: those in force, and then those that an agent's shell has proposed.
struct PinList {
    holder: Holder,
    pins: Vec<Pin>,
    proposed: Vec<Pin>,
}

impl PinList {
    async fn read(source: Source<'_>, holder: Holder) -> Result<Self> {
        Ok(Self {
            holder,
            pins: holder.pins(source).read().await?,
            proposed: holder.proposed_pins(source).read().await?,
        })
    }

    /// The proposed pin that has these words or this number.
    fn proposal(&self, typed: &str) -> Option<&Pin> {
        let mut numbered = self.proposed.iter().zip(self.pins.len() + 1..);
        numbered.find(|(pin, number)| pin.text == typed || typed.parse() == Ok(*number)).map(|(pin, _)| pin)
    }

    fn text(&self) -> String {
        let lines = |pins: &[Pin], first: usize| -> String {
            let numbered = pins.iter().zip(first..);
            numbered.map(|(pin, number)| format!("\n  {number}. {}", one_line(&pin.text, 200))).collect()
        };
        let opening = match self.holder {
            Holder::Session if self.pins.is_empty() => "Nothing is pinned for this session.",
            Holder::Repository if self.pins.is_empty() => "Nothing is pinned for this project.",
            Holder::Session => "Every brief of this session will open with:",
            Holder::Repository => "Every session of this repository gets:",
        };
        let (mut text, flag) = (opening.to_owned() + &lines(&self.pins, 1), self.holder.flag());
        if !self.proposed.is_empty() {
            text += &format!(
                "\nProposed from an agent's shell, and not in force. The user can confirm one with `/baton pin{flag} NUMBER`, or drop it with `/baton unpin{flag} NUMBER`:"
            );
            // The user must be able to read all that they confirm.
            let numbered = self.proposed.iter().zip(self.pins.len() + 1..);
            text.extend(
                numbered.map(|(pin, number)| format!("\n  {number}. {}", one_line(&pin.text, usize::MAX))),
            );
        }
        text
    }
}

/// A session's list also gives the project's pins, which hold there too.
async fn listing(source: Source<'_>, holder: Holder, opening: &str) -> Result<Reply> {
    let texts = |pins: &[Pin]| pins.iter().map(|pin| pin.text.clone()).collect::<Value>();
    let list = PinList::read(source, holder).await?;
    let (mut text, mut fields) = (
        opening.to_owned() + &list.text(),
        json!({ "pins": texts(&list.pins), "proposed": texts(&list.proposed) }),
    );
    if holder == Holder::Session && source.situation.runs_for_owner() {
        let project = PinList::read(source, Holder::Repository).await?;
        fields["project_pins"] = texts(&project.pins);
        if !(project.pins.is_empty() && project.proposed.is_empty()) {
            text =
                if list.pins.is_empty() && list.proposed.is_empty() { opening.into() } else { text + "\n" };
            text += &project.text();
        }
    }
    Ok(Reply::new(text, fields))
}

pub async fn pin(workspace: &Workspace, line: &VerbLine<'_>) -> Result<Reply> {
    let source = workspace.source();
    let (holder, typed) = (Holder::of(source, line)?, clean(line.text).trim().to_owned());
    let list = PinList::read(source, holder).await?;
    let (proposal, is_agents) = (list.proposal(&typed), source.situation.is_agents_shell());
    let text = proposal.map_or(typed, |pin| pin.text.clone());
    if text.is_empty() || list.pins.iter().any(|pin| pin.text == text) || (is_agents && proposal.is_some()) {
        return listing(source, holder, "").await;
    }
    if width(&text) > MAX_PIN_CHARS || (if is_agents { &list.proposed } else { &list.pins }).len() >= MAX_PINS
    {
        let holder = if holder == Holder::Session { "session" } else { "project" };
        return Err(Problem::new(format!(
            "a {holder} holds {MAX_PINS} pins at most, of {MAX_PIN_CHARS} characters each"
        )));
    }
    match holder {
        Holder::Session => keep_card(source, |_| {}).await?,
        Holder::Repository => workspace.repository().register().await?,
    }
    let (salt, is_recorded) = (workspace.salt(6), workspace.settings.records());
    if is_agents {
        holder.proposed_pins(source).add(text, &salt, is_recorded).await?;
        return listing(source, holder, "").await;
    }
    if holder == Holder::Session {
        source.own.add_mark(Mark::Pinned).await?;
        fork_points::announce(source).await?;
    }
    holder.pins(source).add(text, &salt, is_recorded).await?;
    if let Some(pin) = proposal {
        holder.proposed_pins(source).remove(pin).await?;
    }
    tell_model(workspace, None).await;
    let mut reply = listing(source, holder, "Pinned. ").await?;
    if holder == Holder::Session && source.situation.runs_for_owner() {
        let baton = source.situation.command_name();
        reply.text +=
            &format!("\n`{baton} pin --project TEXT` keeps a rule in every session of this repository.");
    }
    Ok(reply)
}

pub async fn unpin(workspace: &Workspace, line: &VerbLine<'_>) -> Result<Reply> {
    let source = workspace.source();
    let holder = Holder::of(source, line)?;
    let PinList { pins, proposed, .. } = PinList::read(source, holder).await?;
    let all: Vec<&Pin> = pins.iter().chain(&proposed).collect();
    let Some(index) = find_pin(&all, line.text) else {
        let opening = match holder {
            Holder::Session => {
                "Name one pin, by its number or its words. A project's pin needs `--project`.\n"
            }
            Holder::Repository => "Name one pin, by its number or its words. ",
        };
        return Err(Problem::new(listing(source, holder, opening).await?.text));
    };
    let pin = all[index];
    if index >= pins.len() {
        holder.proposed_pins(source).remove(pin).await?;
    } else if source.situation.is_agents_shell() {
        let line = format!("/baton unpin{} {}", holder.flag(), index + 1);
        return Err(Problem::new(notices::only_the_user_may(&line)));
    } else if holder == Holder::Session {
        source.own.pins().withdraw(pin).await?;
    } else {
        source.own.repository.pins().remove(pin).await?;
        source.own.repository.set_shown(pin, false).await?;
    }
    // A fork's context may hold a pin that was given to its original.
    tell_model(workspace, pins.get(index).filter(|_| holder == Holder::Session)).await;
    listing(source, holder, "Unpinned. ").await
}

/// If the model cannot be told now, it is told with the next prompt. It counts as having had the pin `dropped`.
async fn tell_model(workspace: &Workspace, dropped: Option<&Pin>) {
    if !can_tell_model(&workspace.situation) {
        return;
    }
    let told = async {
        let mut given = workspace.own.state().await?.given_pins;
        given.extend(dropped.map(|pin| pin.text.clone()).filter(|text| !given.contains(text)));
        give_changes(workspace.source(), &given).await.map(drop)
    };
    workspace.journal_failure(told.await).await;
}

/// The place of the one pin that has this number, or equals these words, or else holds them.
fn find_pin(pins: &[&Pin], typed: &str) -> Option<usize> {
    if let Ok(number) = typed.parse::<usize>() {
        return number.checked_sub(1).filter(|index| *index < pins.len());
    }
    let words = typed.to_lowercase();
    let texts: Vec<String> = pins.iter().map(|pin| pin.text.to_lowercase()).collect();
    let is_whole = texts.contains(&words);
    let is_meant = |text: &String| if is_whole { *text == words } else { text.contains(&words) };
    let places: Vec<usize> = (0..texts.len()).filter(|index| is_meant(&texts[*index])).collect();
    match places[..] {
        [index] if !words.is_empty() => Some(index),
        _ => None,
    }
}
