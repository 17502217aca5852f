//! The sections that hold data: each is what of the ledger fits its room.

use super::page::{Page, quote, quote_within, quoted_section};
use crate::ledger::agenda::{Job, PlanState};
use crate::ledger::branches::LiveTurns;
use crate::ledger::checks::{Check, Status};
use crate::ledger::{Ledger, Loss, Stance};
use crate::text::names::names_in;
use crate::text::{clip_start, count, one_line, width};
use crate::transcript::event::{Todo, TodoState};
use crate::wording;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

pub struct Sections<'a> {
    pub ledger: &'a Ledger,
    pub live: LiveTurns,
    pub goal: Option<&'a str>,
    pub note: Option<&'a str>,
}

impl Sections<'_> {
    /// `plan` is what there is to say of an approved one.
    pub fn open_work(&self, room: usize, plan: Option<&str>) -> String {
        let (ledger, mut page) = (
            self.ledger,
            Page::new(wording::OPEN_WORK, room.saturating_add(plan.map_or(0, |plan| width(plan) + 1))),
        );
        let turn = ledger.turns.open_request();
        if matches!(ledger.stance, Stance::Working | Stance::BrokenOff | Stance::Stopped) && turn > 0 {
            let state = if ledger.stance == Stance::Stopped { "Interrupted request" } else { "Open request" };
            let line = match ledger.agenda.trigger.as_ref().filter(|trigger| trigger.turn == turn) {
                Some(trigger) => {
                    quote_within(&wording::triggered(state, &trigger.sender), &trigger.text, room / 2)
                }
                None => Some(format!("{state}: the user's words of turn {turn}, above.")),
            };
            if let Some(line) = line {
                page.line(&line);
            }
        }
        let own_room = |page: &Page| page.room().saturating_sub(plan.map_or(0, |plan| width(plan) + 1));
        let assignments = &ledger.agenda.assignments;
        for (at, (sender, text)) in assignments.iter().enumerate() {
            let label = format!(
                "{} from {sender}:\n> ",
                if at == 0 { "Your assignment," } else { "The latest message," }
            );
            let share = own_room(&page) * 3 / 4 / (assignments.len() - at);
            if let Some(quoted) = quote_within(&label, text, share) {
                page.line(&quoted);
            }
        }
        let jobs: Vec<String> = ledger.agenda.jobs.iter().rev().map(job_line).collect();
        page.list(wording::JOBS, "\n- ", &jobs, own_room(&page) * 2 / 3);
        if let Some((turn, todos)) = ledger.agenda.todos(&self.live) {
            let line = |todo: &Todo| {
                format!(
                    "{}{}",
                    todo.text,
                    if todo.state == TodoState::Started { " (in progress)" } else { "" }
                )
            };
            let open: Vec<String> =
                todos.iter().filter(|todo| todo.state != TodoState::Closed).map(line).collect();
            let age = if ledger.turns.is_recent(turn) {
                String::new()
            } else {
                format!(", last updated in turn {turn}")
            };
            let label = format!("Todos ({} of {} open{age}):", open.len(), todos.len());
            page.list(&label, "\n- [ ] ", &open, own_room(&page));
        }
        if let Some(file) = ledger.agenda.plan_file.as_ref().filter(|_| ledger.agenda.is_in_plan_mode) {
            page.line(&format!("The draft of your plan is in {file}"));
        }
        let unapproved =
            ledger.agenda.plan.as_ref().filter(|plan| self.live.contains(plan.turn)).and_then(|plan| {
                match plan.state {
                    PlanState::Proposed if plan.turn >= ledger.turns.open_request() => {
                        quote_within(wording::WAITING_PLAN, &plan.text, own_room(&page))
                    }
                    _ if !ledger.turns.is_recent(plan.turn) => None,
                    PlanState::Proposed => {
                        quote_within(&wording::answered_plan(plan.turn), &plan.text, own_room(&page))
                    }
                    PlanState::Rejected => Some(wording::refused_plan(plan.turn)),
                    PlanState::Approved => None,
                }
            });
        for plan in [unapproved.as_deref(), plan].into_iter().flatten() {
            page.line(plan);
        }
        page.finish()
    }

    pub fn state(&self, room: usize) -> String {
        let (work, mut page) = (&self.ledger.work, Page::new(wording::STATE, room));
        let latest_first = |list: &[String]| list.iter().rev().cloned().collect::<Vec<String>>();
        // A host writes `HEAD` outside git, and where no branch is checked out.
        if let Some(branch) = work.branch.as_ref().filter(|branch| *branch != "HEAD") {
            page.line(&format!("Branch: {branch}"));
        }
        if let Some(folder) = &work.shell_folder {
            page.line(&format!("Your shell's working folder: {folder}"));
        }
        let checks = self.ledger.checks.0.iter().rev().filter(|check| self.live.contains(check.turn));
        let ending_rooms =
            [(room / 8).clamp(100, 500)].into_iter().chain(std::iter::repeat((room / 30).clamp(100, 250)));
        let checks: Vec<String> =
            checks.zip(ending_rooms).map(|(check, room)| check_lines(check, room)).collect();
        let for_checks = checks.first().map_or(0, |check| width(check) + width(wording::CHECKS) + 20);
        let for_files = page.room() - for_checks.min(page.room() / 2);

        let changed = latest_first(&work.changed);
        let since_commit =
            if work.commits.is_empty() { 0 } else { work.changed_since_commit.min(changed.len()) };
        let label = match since_commit {
            0 => "Files changed, latest first:".into(),
            edited => format!("Files changed, latest first ({edited} since the last commit below):"),
        };
        let is_roomy = changed.iter().map(|path| width(path) + 2).sum::<usize>() + label.len()
            <= (for_files * 2 / 3).min(1_200);
        page.list(&label, ", ", &if is_roomy { changed } else { by_folder(&changed) }, for_files);

        page.list(wording::CHECKS, "\n- ", &checks, page.room());
        page.list(wording::TOOLS_TO_LOAD, ", ", &latest_first(&work.loaded_tools), 600);
        page.list("Commits, latest first:", "\n- ", &latest_first(&work.commits), 800);
        page.list("Pull requests:", ", ", &work.pull_requests, page.room());
        let only_read: Vec<String> =
            work.read.iter().rev().filter(|path| !work.changed.contains(path)).take(6).cloned().collect();
        page.list("Also read lately:", ", ", &only_read, 500);
        page.finish()
    }

    pub fn note(&self, room: usize) -> String {
        quoted_section(wording::NOTE, self.note, room)
    }

    pub fn inherited(&self, room: usize) -> String {
        // It matters less the more of the work the ledger has seen for itself.
        let wanted = 24_000 / (1 + self.ledger.turns.count as usize / 2);
        quoted_section(wording::INHERITED, self.ledger.inherited.as_deref(), room.min(wanted.max(1_200)))
    }

    /// The best names that `rest`, the brief's other text, does not show.
    pub fn names(&self, room: usize, rest: &str) -> String {
        let mut page = Page::new(wording::NAMES, room);
        let shown: FxHashSet<&str> = names_in(rest).into_iter().map(|(name, _)| name).collect();
        let goal = self.goal.unwrap_or_default().to_lowercase();
        let goal = crate::text::terms::terms(&goal);
        let worth = |name: &str, score: u32| {
            let is_on_goal = goal.iter().any(|term| name.to_lowercase().contains(term));
            u64::from(score) * if is_on_goal { 400 } else { 100 } / (name.len() as u64 + 8)
        };
        let live = self.ledger.names.ranked.iter().filter(|name| self.live.contains(name.turn));
        let unshown = live.filter(|name| !shown.contains(name.text.as_str()));
        let mut names: Vec<_> = unshown.map(|name| (&name.text, worth(&name.text, name.score))).collect();
        names.sort_by_key(|(_, worth)| Reverse(*worth));
        let mut left = page.room() + 1;
        let fitting = names
            .into_iter()
            .filter(|(name, _)| left.checked_sub(name.len() + 1).map(|rest| left = rest).is_some());
        let fitting: Vec<&str> = fitting.map(|(name, _)| name.as_str()).collect();
        if !fitting.is_empty() {
            page.line(&fitting.join(" "));
        }
        page.finish()
    }

    pub fn withdrawn(&self) -> Vec<String> {
        let Ledger { words, rewound_words, forgotten_sentences, .. } = self.ledger;
        let prompts =
            rewound_words + words.iter().filter(|utterance| !self.live.contains(utterance.turn)).count();
        let kinds = [(prompts, "prompt", "rewound"), (*forgotten_sentences, "sentence", "took back")];
        let kinds = kinds.into_iter().filter(|(number, ..)| *number > 0);
        kinds.map(|(number, noun, verb)| format!("{} that the user {verb}", count(number, noun))).collect()
    }

    /// What recall cannot give either.
    pub fn losses(&self, skipped_lines: usize) -> Vec<String> {
        let skipped = (skipped_lines > 0).then(|| {
            format!("{} of the transcript, skipped as unreadable or too long", count(skipped_lines, "line"))
        });
        let losses = self.ledger.losses.iter().map(|loss| match loss {
            Loss::Transcript => wording::LOST_TRANSCRIPT.into(),
            Loss::Log => wording::LOST_LOG.into(),
            Loss::Unrecorded => wording::LOST_UNRECORDED.into(),
            Loss::Erased => wording::LOST_ERASED.into(),
            Loss::State => wording::LOST_STATE.into(),
        });
        skipped.into_iter().chain(losses).collect()
    }
}

fn job_line(job: &Job) -> String {
    let output = job
        .output_file
        .as_ref()
        .map_or(String::new(), |file| format!("; it writes to {}", one_line(file, 400)));
    format!("{} (turn {}): {}{output}", job.id, job.turn, one_line(&job.label, 100))
}

fn check_lines(check: &Check, ending_room: usize) -> String {
    let status = match check.status {
        Status::Exit(code) => format!("exit {code}"),
        Status::Error => "marked as an error".into(),
        Status::NoError => "not marked as an error".into(),
        Status::Unknown => "status not recorded".into(),
    };
    let since = if check.edited_since { ", files edited since" } else { "" };
    let line = format!("`{}` {status} (turn {}{since})", check.command, check.turn);
    if check.ending.is_empty() {
        line
    } else {
        quote(&format!("{line}\n> "), &clip_start(&check.ending, ending_room))
    }
}

/// `src/a.rs` and `src/b.rs` as `src/{a.rs, b.rs}`.
fn by_folder(paths: &[String]) -> Vec<String> {
    let mut folders: Vec<(&str, Vec<&str>)> = Vec::new();
    for path in paths {
        let (folder, name) = path.split_at(path.rfind(['/', '\\']).map_or(0, |at| at + 1));
        match folders
            .iter_mut()
            .find(|(known, names)| *known == folder && !folder.is_empty() && names.len() < 10)
        {
            Some((_, names)) => names.push(name),
            None => folders.push((folder, vec![name])),
        }
    }
    let group = |(folder, names): (&str, Vec<&str>)| match names.as_slice() {
        [name] => format!("{folder}{name}"),
        _ => format!("{folder}{{{}}}", names.join(", ")),
    };
    folders.into_iter().map(group).collect()
}
