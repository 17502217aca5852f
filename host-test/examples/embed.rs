//! Adds Baton to a small agent loop: `cargo run --example embed`.

use anyhow::{Result, ensure};
use baton_cli::{Disk, Event, Store, drive, stamp};
use baton_guest::wit::*;
use baton_host_test::{component::Component, conformance::shipped::built_component};
use serde_json::{Value, json};
use std::{fs::File, io::Write};

const WINDOW: u32 = 50_000;

struct Agent {
    context: Vec<Message>,
    transcript: File,
    disk: Disk,
}

impl Agent {
    /// Adds to what the model sees, and to the transcript in Baton's neutral format.
    fn add(&mut self, role: Role, text: &str, row: Value) -> Result<()> {
        let (calls, results) = (u32::from(row["kind"] == "call"), u32::from(row["kind"] == "result"));
        self.context.push(Message { role, text: text.into(), calls, results });
        Ok(writeln!(self.transcript, "{row}")?)
    }

    /// A real host takes the count from its provider's response.
    fn reading(&self) -> Reading {
        let counted = self.context.iter().map(|message| message.text.len() as u32 / 4).sum();
        Reading { counted: Some(counted), estimated: None, window: Some(WINDOW), wall: None }
    }

    fn perform(&mut self, effect: Effect) -> Outcome {
        match effect {
            Effect::Describe => return Outcome::Described(self.situation()),
            Effect::ReadTail => {
                let start = self.context.iter().rposition(|message| message.role == Role::Agent);
                return Outcome::Tail(Tail { messages: self.context[start.unwrap_or(0)..].to_vec() });
            }
            Effect::ReplaceContext(Replacement { brief, keep_last, .. }) => {
                let brief = Message { role: Role::Other, text: brief, calls: 0, results: 0 };
                self.context.splice(..self.context.len() - keep_last as usize, [brief]);
            }
            Effect::Notify(notice) => println!("{}", notice.text),
            other => return self.disk.perform(&other).unwrap_or(Outcome::Unsupported),
        }
        Outcome::Done
    }

    fn situation(&self) -> Situation {
        let situation = json!({
            "host": { "name": "example", "abilities": [Ability::ReplaceContext], "store_path": self.disk.store.root(), "extra": [] },
            "audience": Audience::Script,
            "project": self.disk.project,
            "transcript": { "name": self.disk.transcript, "by_row": false },
            "profile": { "extra": [] },
            "reading": self.reading(),
            "environment": [],
            "extra": [],
        });
        serde_json::from_value(situation).expect("a situation, with the optional fields left out")
    }
}

fn main() -> Result<()> {
    let mut baton = Component::load(&built_component()?)?.instantiate()?;
    let folder = tempfile::tempdir()?;
    let (project, path) = (folder.path().to_owned(), folder.path().join("session.jsonl"));
    let mut transcript = File::create(&path)?;
    writeln!(transcript, "{}", json!({ "baton": 1, "cwd": project }))?;
    let disk = Disk { store: Store::at(project.join("store")), project, transcript: Some(path) };
    let mut agent = Agent { context: Vec::new(), transcript, disk };

    let prompt = "Check all 40 logs. Never delete one.";
    agent.add(Role::User, prompt, json!({ "kind": "user", "text": prompt }))?;
    for id in (1..=40).map(|number| format!("log-{number}")) {
        ensure!(agent.reading().counted < Some(WINDOW), "the context has outgrown the window");
        // Here a real host asks its model, and runs the tool that the model calls.
        let (command, output) = (format!("cat {id}"), "no errors\n".repeat(800));
        agent.add(
            Role::Agent,
            &command,
            json!({ "kind": "call", "id": id, "tool": "sh", "command": command }),
        )?;
        let usage = UsageEvent { stamp: stamp("example")?, reading: agent.reading(), extra: vec![] };
        drive(&mut baton, Event::Usage(usage), |effect| agent.perform(effect))?;

        agent.add(Role::Tool, &output, json!({ "kind": "result", "id": id, "text": output }))?;
        let pause = TurnEvent { stamp: stamp("example")?, moment: Moment::Paused, extra: vec![] };
        drive(&mut baton, Event::Turn(pause), |effect| agent.perform(effect))?;
    }

    let first = &agent.context[0].text;
    ensure!(first.starts_with("<baton-brief") && first.contains(prompt), "the rule was lost");
    Ok(writeln!(std::io::stdout(), "{first}")?)
}
