//! The protocol over the Rust driver, whether its guest is linked natively or runs on wasmtime.

use super::protocol::{Report, Request, Rule, write_line};
use crate::wire;
use anyhow::{Context, Result, bail};
use baton_cli::{Disk, Event, FileParts, Guest, Repositories, Store, Usage, UserFiles, drive, store_folder};
use baton_guest::extensions::OtherEffect;
use baton_guest::wit::{CommandEvent, Effect, Outcome, Step, TurnEvent, UsageEvent};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::io::{BufRead, BufReader, Lines, PipeReader, PipeWriter};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

pub type Instantiate = Arc<dyn Fn() -> Result<Box<dyn Guest>> + Send + Sync>;

pub struct Shim {
    requests: Lines<BufReader<PipeReader>>,
    reports: PipeWriter,
    instantiate: Instantiate,
    guest: Option<SharedGuest>,
    store: PathBuf,
}

impl Shim {
    /// Returns when the runner hangs up.
    pub fn serve(requests: PipeReader, reports: PipeWriter, instantiate: Instantiate) -> Result<()> {
        let requests = BufReader::new(requests).lines();
        Self { requests, reports, instantiate, guest: None, store: PathBuf::new() }.next_answer().map(drop)
    }

    /// Serves requests until one answers an effect.
    fn next_answer(&mut self) -> Result<Option<Request>> {
        while let Some(line) = self.requests.next() {
            match serde_json::from_str(&line?)? {
                Request::Open(store) => (self.guest, self.store) = (None, store),
                Request::Call { entry, event } => self.run(&entry, event)?,
                Request::Apply(rule) => self.apply(rule)?,
                answer => return Ok(Some(answer)),
            }
        }
        Ok(None)
    }

    fn run(&mut self, entry: &str, event: Value) -> Result<()> {
        let event = match entry {
            "on-usage" => Event::Usage(wire::decode("event", event)?),
            "on-turn" => Event::Turn(wire::decode("event", event)?),
            "on-command" => Event::Command(wire::decode("event", event)?),
            _ => bail!("no entry point `{entry}`"),
        };
        let mut guest = match &self.guest {
            Some(guest) => guest.clone(),
            None => self.guest.insert(SharedGuest(Rc::new((self.instantiate)()?.into()))).clone(),
        };
        let is_whole =
            drive(&mut guest, event, |effect| self.perform(&effect).unwrap_or(Outcome::Unsupported)).is_ok();
        if !is_whole {
            self.guest = None;
        }
        Ok(write_line(&mut self.reports, &Report::Ended(is_whole))?)
    }

    fn apply(&mut self, rule: Rule) -> Result<()> {
        let result = match rule {
            Rule::StoreFolder { chosen, home } => json!(store_folder(chosen.as_deref(), Some(&home))),
            Rule::CountTokens { input, cache_read, cache_write, output } => {
                Usage { input, cache_read, cache_write, output }.counted().into()
            }
            Rule::ProjectSettings(project) => {
                let disk = Disk { store: Store::at(&self.store), project, transcript: None };
                let outcome = disk.perform(&Effect::ReadProjectSettings).unwrap_or(Outcome::Unsupported);
                wire::encode("outcome", &outcome)
            }
            Rule::Repository { folder, home, read_id, write_id } => {
                let repositories = Repositories::with_home(Some(&home));
                let perform = |effect: OtherEffect| {
                    let outcome = repositories.perform(&folder, effect);
                    wire::encode("outcome", &outcome.unwrap_or(Outcome::Unsupported))
                };
                match (read_id, write_id) {
                    (Some(other), _) => {
                        perform(OtherEffect::ReadRepositoryId { folder: other.display().to_string() })
                    }
                    (_, Some(id)) => perform(OtherEffect::WriteRepositoryId { id }),
                    _ => wire::encode("extra", &repositories.describe(&folder).pairs()),
                }
            }
            Rule::UserFiles { folder, home, effects } => {
                perform_on_files(&UserFiles { folder, home: Some(home) }, effects)?
            }
        };
        Ok(write_line(&mut self.reports, &Report::Applied(result))?)
    }

    fn perform(&mut self, effect: &Effect) -> Result<Outcome> {
        write_line(&mut self.reports, &Report::Effect(wire::encode("effect", effect)))?;
        if let Request::Outcome(outcome) = self.next_answer()?.context("the runner hung up")? {
            return wire::decode("outcome", outcome);
        }
        let disk = Disk { store: Store::at(&self.store), project: PathBuf::new(), transcript: None };
        let outcome = disk.perform(effect).unwrap_or(Outcome::Unsupported);
        write_line(&mut self.reports, &Report::Performed(wire::encode("outcome", &outcome)))?;
        Ok(outcome)
    }
}

fn perform_on_files(files: &UserFiles, effects: Vec<Value>) -> Result<Value> {
    let (mut parts, mut outcomes) = (FileParts::default(), Vec::new());
    for effect in effects {
        let outcome = match parts.join(wire::decode("effect", effect)?)? {
            None => Some(Outcome::Done),
            Some(Effect::Other(whole)) => OtherEffect::read(&whole).and_then(|effect| files.perform(&effect)),
            Some(_) => None,
        };
        outcomes.push(wire::encode("outcome", &outcome.unwrap_or(Outcome::Unsupported)));
    }
    Ok(outcomes.into())
}

/// Lets a task start while another waits for an outcome.
#[derive(Clone)]
struct SharedGuest(Rc<RefCell<Box<dyn Guest>>>);

impl Guest for SharedGuest {
    fn on_usage(&mut self, event: UsageEvent) -> Result<Step> {
        self.0.borrow_mut().on_usage(event)
    }

    fn on_turn(&mut self, event: TurnEvent) -> Result<Step> {
        self.0.borrow_mut().on_turn(event)
    }

    fn on_command(&mut self, event: CommandEvent) -> Result<Step> {
        self.0.borrow_mut().on_command(event)
    }

    fn resume(&mut self, task: u32, outcome: Outcome) -> Result<Step> {
        self.0.borrow_mut().resume(task, outcome)
    }
}
