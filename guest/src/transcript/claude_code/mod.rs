//! Claude Code's session files, from 1.x to 2.1.358.

mod authorship;
mod images;
mod owner;
mod queue;
mod rows;
mod tools;

pub use rows::Row;

use super::event::{Event, Instruction, Manner, Parent};
use super::json::{self, field, items};
use super::user_role::{read_added, read_typed, take_added_blocks};
use crate::text::{clean, fingerprint, time};
use crate::wording::BRIEF_OPEN;
use authorship::{Author, StatedAuthor, without_additions};
use owner::Owner;
use rows::Attachment;
use serde::{Deserialize, Serialize};
use tools::Calls;

/// What a later row needs of earlier ones.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Reader {
    calls: Calls,
    /// A command that the host may answer itself. It counts as a prompt only once the agent gets it.
    undecided_command: Option<String>,
    /// The skill or command whose body the next of the host's own rows holds.
    awaited_body: Option<String>,
    /// The latest reply has no stop reason, so only what follows it tells whether it ended the turn.
    #[serde(default)]
    is_reply_unended: bool,
    /// The command that the user ran with `!`, whose output has a row of its own.
    #[serde(default)]
    shell_command: String,
    /// The user's latest words came with attachments, and the agent has not replied yet.
    #[serde(default)]
    awaits_image_paths: bool,
    #[serde(default = "Owner::of_recorded_session")]
    owner: Owner,
}

impl Reader {
    pub fn forget_text(&mut self) {
        *self = Self { owner: self.owner, ..Self::default() };
    }

    pub fn read(&mut self, row: Row, events: &mut Vec<Event>) {
        self.owner = self.owner.after(&row);
        match self.owner {
            Owner::Subagent if row.source() != StatedAuthor::Keyboard => {
                let mut row_events = Vec::new();
                self.read_row(row, &mut row_events);
                events.extend(row_events.into_iter().filter_map(owner::in_subagent));
            }
            Owner::Unknown | Owner::User if row.is_sidechain => {
                self.calls.read_subagent(row.message.content, events)
            }
            _ => self.read_row(row, events),
        }
    }

    fn read_row(&mut self, mut row: Row, events: &mut Vec<Event>) {
        let is_boundary = row.subtype.as_deref() == Some("compact_boundary");
        if let Some(uuid) = &row.uuid {
            // Parents across a compaction dangle or skip it, so file order stands in for them.
            let by_order = is_boundary || row.is_compact_summary;
            let parent = match (&row.copy_of, &row.parent_uuid) {
                (Some(original), _) => Parent::CopyOf(fingerprint(original)),
                (_, Some(parent)) if !by_order => Parent::named(parent.as_deref()),
                _ => Parent::Previous,
            };
            events.push(Event::Row { id: fingerprint(uuid), parent });
        }
        if matches!(row.kind.as_str(), "user" | "assistant") {
            events.extend(row.timestamp.as_deref().and_then(time::parse).map(Event::Time));
            events.extend(row.cwd.take().map(Event::Folder));
            events.extend(row.git_branch.take().map(Event::Branch));
        }
        events.extend(row.permission_mode.as_ref().map(|mode| Event::PlanMode(mode == "plan")));
        match row.kind.as_str() {
            "user" => self.read_user(row, events),
            "assistant" => self.read_assistant(row, events),
            "attachment" => self.read_attachment(row.attachment, events),
            "queue-operation" => queue::read_operation(row, events),
            "system" if is_boundary => {
                events.extend(row.timestamp.as_deref().and_then(time::parse).map(Event::Time));
                events.push(Event::Compacted)
            }
            "system" if row.subtype.as_deref() == Some("local_command") => self.undecided_command = None,
            "system" if matches!(row.subtype.as_deref(), Some("stop_hook_summary" | "turn_duration")) => {
                self.is_reply_unended = false
            }
            "custom-title" | "ai-title" => events.extend(row.custom_title.map(Event::Title)),
            "progress" if row.data.hook_event == "PostToolUse" => events.push(Event::ToolRan),
            "progress" if matches!(row.data.kind.as_str(), "agent_progress" | "bash_progress") => {
                self.calls.began(&row.parent_tool_use_id.unwrap_or_default());
                self.calls.read_subagent(row.data.subagent_row.message.content, events)
            }
            "pr-link" => events.extend(row.pr_url.map(Event::PullRequest)),
            _ => {}
        }
    }

    fn read_user(&mut self, mut row: Row, events: &mut Vec<Event>) {
        take_added_blocks(&mut row.message.content, events);
        let mut attachments = row.message.content.attachments();
        if !attachments.is_empty() {
            attachments.extend(images::take_notes(&mut row.message.content));
        } else if self.awaits_image_paths {
            events.extend(images::take_notes(&mut row.message.content));
        }
        let (text, source) = (row.message.content.take_text(), row.source());
        let mut manner = Manner::Prompt;
        for block in
            std::mem::take(&mut row.message.content.0).into_iter().filter(|block| block.kind == "tool_result")
        {
            let skill = block.tool_use_id.as_deref().and_then(|id| self.calls.skill(id));
            self.awaited_body = skill.filter(|_| !block.is_error).or(self.awaited_body.take());
            self.calls.read_result(block, &row, events);
            manner = Manner::MidTurn;
        }
        // What stands beside a result is the tool's, unless the user pasted it as they allowed or refused the call.
        if source == StatedAuthor::NotTheUser || (manner == Manner::MidTurn && row.image_paste_ids.is_empty())
        {
            attachments.clear();
        }
        if text.is_empty() && attachments.is_empty() {
            return;
        }
        if row.is_meta && authorship::may_be_body(&text) {
            let skill = row.source_tool_use_id.as_deref().and_then(|id| self.calls.skill(id));
            if let Some(name) = skill.or(self.awaited_body.take()) {
                self.confirm_command(events);
                return events.push(Instruction::skill(&name, authorship::skill_file(&text), &text));
            }
        }
        (self.undecided_command, self.awaited_body) = (None, None);
        if row.is_compact_summary || (source != StatedAuthor::Keyboard && authorship::is_summary(&text)) {
            // Where Baton answered the host's request for a summary, the rest is the host's frame.
            match text.contains(&format!("Summary:\n{BRIEF_OPEN} ")) {
                true => read_added(&text, events),
                false => events.push(Event::Summary { text }),
            }
        } else if let Some(plan) = row.plan_content {
            // The user approved the plan, but the agent wrote it.
            let heading = text.trim_start().lines().next().unwrap_or_default();
            events.push(Event::typed(heading, manner));
            read_typed(authorship::plan_feedback(&text, &plan).unwrap_or_default(), Manner::MidTurn, events);
            events.push(Event::PlanApproved { text: plan, path: None });
            self.attach(attachments, events);
        } else if row.interrupted_by_shutdown {
            // The host writes that the user interrupted, although its process was ended.
            self.break_off_reply(events);
            events.push(Event::context(text));
        } else {
            self.read_message(&text, attachments, source, manner, events);
        }
    }

    fn read_message(
        &mut self,
        text: &str,
        attachments: Vec<Event>,
        source: StatedAuthor,
        manner: Manner,
        events: &mut Vec<Event>,
    ) {
        let text = &without_additions(text, source, events).unwrap_or_default();
        if text.is_empty() && attachments.is_empty() {
            return;
        }
        match Author::of(text, source) {
            Author::User => {
                events.push(Event::typed(text, manner));
                self.attach(attachments, events)
            }
            // This is advice to whoever writes the summary, and no request to the agent.
            Author::Command { name: "/compact", .. } => {}
            Author::Command { name, arguments, is_prompt } => {
                self.awaited_body = Some(clean(name).into());
                let typed = format!("{name} {arguments}");
                match is_prompt {
                    true => {
                        read_typed(&typed, manner, events);
                        self.attach(attachments, events)
                    }
                    false => self.undecided_command = Some(clean(&typed).into()),
                }
            }
            Author::Skill { name } => self.awaited_body = Some(clean(name).into()),
            Author::ShellCommand(command) => {
                self.shell_command = clean(command).into();
                events.push(Event::context(text))
            }
            Author::ShellOutput => {
                let command = std::mem::take(&mut self.shell_command);
                events.push(Event::users_command(&command, &authorship::shell_output(text)))
            }
            Author::Interruption => {
                self.break_off_reply(events);
                events.push(Event::Interrupted)
            }
            Author::Jobs => authorship::read_job_reports(text, events),
            Author::Agents => authorship::read_agent_messages(text, events),
            Author::Host => read_added(text, events),
        }
    }

    fn attach(&mut self, attachments: Vec<Event>, events: &mut Vec<Event>) {
        self.awaits_image_paths |= !attachments.is_empty();
        events.extend(attachments);
    }

    fn break_off_reply(&mut self, events: &mut Vec<Event>) {
        if std::mem::take(&mut self.is_reply_unended) {
            events.push(Event::ToolRan);
        }
    }

    fn confirm_command(&mut self, events: &mut Vec<Event>) {
        if let Some(command) = self.undecided_command.take() {
            read_typed(&command, Manner::Prompt, events);
        }
    }

    fn read_assistant(&mut self, mut row: Row, events: &mut Vec<Event>) {
        if row.is_api_error_message || row.message.model.as_deref() == Some("<synthetic>") {
            return;
        }
        self.confirm_command(events);
        (self.awaited_body, self.awaits_image_paths) = (None, false);
        if let Some(bill) = row.bill() {
            events.extend([Event::Usage(bill.context_tokens), bill.into()]);
        }
        let is_final = |reason: &String| matches!(reason.as_str(), "end_turn" | "stop_sequence" | "refusal");
        let goes_on = row.message.stop_reason.as_ref().map(|reason| !is_final(reason));
        self.is_reply_unended = goes_on.is_none();
        events.push(Event::Said { text: row.message.content.take_text(), goes_on });
        self.calls.read_calls(row.message.content, events);
    }

    fn read_attachment(&mut self, mut attachment: Attachment, events: &mut Vec<Event>) {
        match attachment.kind.as_str() {
            "queued_command" => {
                let is_prompt = attachment.command_mode.is_none_or(|mode| mode == "prompt");
                let may_be_typed = is_prompt && !attachment.is_meta;
                let source = if may_be_typed {
                    StatedAuthor::of(&attachment.origin)
                } else {
                    StatedAuthor::NotTheUser
                };
                take_added_blocks(&mut attachment.prompt, events);
                let attachments = attachment.prompt.attachments();
                self.read_message(
                    &attachment.prompt.take_text(),
                    attachments,
                    source,
                    Manner::MidTurn,
                    events,
                )
            }
            "plugin_note" | "hook_additional_context" => {
                read_added(&json::flatten(attachment.content), events)
            }
            "nested_memory" => {
                let file = attachment.path.zip(field(&attachment.content, &["content"]));
                events.extend(file.map(|(path, text)| Instruction::rules(&path, &text)))
            }
            "invoked_skills" => events.extend(items(&attachment.skills).iter().filter_map(|skill| {
                let text = skill["content"].as_str()?;
                Some(Instruction::skill(skill["name"].as_str()?, authorship::skill_file(text), text))
            })),
            "plan_mode" => events.push(Event::PlanMode(true)),
            "plan_mode_exit" => events.push(Event::PlanMode(false)),
            _ => {}
        }
    }
}
