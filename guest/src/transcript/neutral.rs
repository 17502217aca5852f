//! The format that any other host can emit. `docs/embedding.md` defines it.

use super::event::{Call, Departure, Event, Instruction, Intent, Manner, Return, Sender, Verdict};
use super::json::{self, items};
use super::tally::{Bill, Tokens};
use super::user_role::{read_added, typed_part};
use baton_scan::fields;
use serde_json::Value;

#[derive(Default)]
pub struct Row {
    cwd: Option<String>,
    title: Option<String>,
    kind: String,
    at: Option<f64>,
    text: String,
    id: String,
    tool: String,
    input: Value,
    edits: Vec<String>,
    command: Option<String>,
    failed: bool,
    exit_code: Option<f64>,
    name: String,
    path: Option<String>,
    items: Value,
    tokens: f64,
    // In the fields below, a value of another type is ignored.
    manner: Value,
    answers: Value,
    goes_on: Value,
    reads: Value,
    delegates: Value,
    asks: Value,
    proposes: Value,
    not_run: Value,
    job: Value,
    job_output: Value,
    prompts: Value,
    attachments: Value,
}

fields!(Row {
    b"cwd" => cwd,
    b"title" => title,
    b"kind" => kind,
    b"at" => at,
    b"text" => text,
    b"id" => id,
    b"tool" => tool,
    b"input" => input,
    b"edits" => edits,
    b"command" => command,
    b"failed" => failed,
    b"exit_code" => exit_code,
    b"name" => name,
    b"path" => path,
    b"items" => items,
    b"tokens" => tokens,
    b"manner" => manner,
    b"answers" => answers,
    b"goes_on" => goes_on,
    b"reads" => reads,
    b"delegates" => delegates,
    b"asks" => asks,
    b"proposes" => proposes,
    b"not_run" => not_run,
    b"job" => job,
    b"job_output" => job_output,
    b"prompts" => prompts,
    b"attachments" => attachments,
});

#[rustfmt::skip]
const KINDS: [&str; 24] = [
    "user", "agent", "call", "result", "skill", "rules", "todos", "usage", "compaction", "context", "plan",
    "plan_mode_on", "plan_mode_off", "rewind", "interrupted", "job_ended", "report", "edited", "queued",
    "unqueued", "tools_loaded", "branch", "pull_request", "user_command",
];

impl Row {
    /// A field of the wrong type is a mistake to report, except in a kind that a later version adds.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let (row, fits) = json::parse_checked::<Self>(line)?;
        (fits || !KINDS.contains(&row.kind.as_str())).then_some(row)
    }

    pub fn read(mut self, events: &mut Vec<Event>) {
        events.extend(self.cwd.take().map(Event::Folder));
        events.extend(self.title.take().map(Event::Title));
        events.extend(self.at.map(|at| Event::Time(at as u64)));
        let event = match self.kind.as_str() {
            "user" => return self.read_user(events),
            "context" => return read_added(&self.text, events),
            "agent" => Event::Said { text: self.text, goes_on: self.goes_on.as_bool() },
            "call" => Event::Called(self.into_call()),
            "result" => Event::Returned(self.into_result()),
            "skill" => Instruction::skill(&self.name, self.path, &self.text),
            "rules" => Instruction::rules(&self.path.unwrap_or_default(), &self.text),
            "todos" => Event::Todos(json::todos(&self.items)),
            "usage" => {
                events.push(Event::Usage(self.tokens as u32));
                Bill::of_step(Tokens::new(Some(self.tokens), None, None, None)).into()
            }
            "compaction" => {
                events.push(Event::Compacted);
                Event::Summary { text: self.text }
            }
            "plan" => Event::PlanApproved { text: self.text, path: self.path },
            "plan_mode_on" => Event::PlanMode(true),
            "plan_mode_off" => Event::PlanMode(false),
            "rewind" => Event::Undone { prompts: self.prompts.as_f64().unwrap_or(1.0) as u32 },
            "interrupted" => Event::Interrupted,
            "job_ended" => {
                let sender = Sender::Job(self.id.clone());
                if !self.text.is_empty() {
                    events.push(Event::Reported { text: self.text, sender });
                }
                Event::JobEnded { id: self.id }
            }
            "report" => Event::Reported { text: self.text, sender: Sender::Agent(self.name) },
            "user_command" => Event::users_command(&self.command.unwrap_or_default(), &self.text),
            "edited" => Event::Edited(self.edits),
            "queued" => Event::Queued(self.text.trim().into()),
            "unqueued" => Event::Unqueued(Departure::Withdrawn(Some(self.text.trim().into()))),
            "tools_loaded" => Event::ToolsLoaded(items(&self.items).iter().filter_map(text_of).collect()),
            "branch" => Event::Branch(self.name),
            "pull_request" => Event::PullRequest(self.text),
            _ => return,
        };
        events.push(event);
    }

    fn read_user(self, events: &mut Vec<Event>) {
        let question = text_of(&self.answers);
        let manner = match self.manner.as_str() {
            _ if question.is_some() => Manner::Answer,
            Some("mid_turn") => Manner::MidTurn,
            Some("aside") => Manner::Aside,
            Some("refusal") => Manner::Refusal,
            _ => Manner::Prompt,
        };
        let (typed, attachments) = (typed_part(&self.text, events), items(&self.attachments));
        if typed.is_some() || !attachments.is_empty() {
            events.push(Event::Typed { text: typed.unwrap_or_default(), manner, question });
            events.extend(attachments.iter().map(|attachment| Event::Attached {
                text: text_of(&attachment["path"]).unwrap_or_default(),
                is_image: attachment["image"] == true,
            }));
        }
    }

    fn into_call(self) -> Call {
        let has_only_flags =
            self.input.as_object().is_some_and(|input| input.values().all(Value::is_boolean));
        let mut arguments = json::flatten(self.input);
        if arguments.is_empty() || has_only_flags {
            let subject = self.command.clone().unwrap_or_else(|| self.edits.join("\n"));
            arguments = format!("{subject}\n{arguments}").trim().into();
        }
        let intent = ((!self.edits.is_empty()).then_some(Intent::Edit { paths: self.edits }))
            .or(self.command.map(|command| Intent::Run { command }))
            .or(text_of(&self.reads).map(|path| Intent::Read { path }))
            .or(text_of(&self.delegates).map(|task| Intent::Delegate { task }))
            .or(text_of(&self.asks).map(|question| Intent::Ask { question }))
            .or(text_of(&self.proposes).map(|text| Intent::ProposePlan { text }));
        Call::new(&self.id, &self.tool, &arguments, intent)
    }

    fn into_result(self) -> Return {
        let verdict = match self.not_run.as_str() {
            Some("refused") => Verdict::Refused,
            Some("cancelled") => Verdict::Cancelled,
            _ => Verdict::from_failure(self.failed),
        };
        Return {
            exit_code: self.exit_code.map(|code| code as i64),
            handle: text_of(&self.job),
            output_file: text_of(&self.job_output),
            ..Return::new(&self.id, self.text, verdict)
        }
    }
}

fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(Into::into)
}
