//! The sections that hold data: each is what of the ledger fits its room.

use super::page::{Page, quote_within};
use crate::ledger::agenda::PlanState;
use crate::ledger::turns::LiveTurns;
use crate::ledger::{Ledger, Remark, Stance};
use crate::order::{sorted, sorted_by_key};
use crate::text::names::names_in;
use crate::text::terms::stems;
use crate::text::{count, one_line, width};
use crate::transcript::event::TodoState;
use crate::wording;

/// How many turns a plan or a todo list goes on being current for.
const CURRENT_TURNS: u32 = 3;

pub struct Sections<'a> {
    pub ledger: &'a Ledger,
    pub live: LiveTurns,
    pub goal: Option<&'a str>,
    pub note: Option<&'a str>,
}

impl Sections<'_> {
    fn is_current(&self, turn: u32) -> bool {
        turn + CURRENT_TURNS >= self.ledger.turns.current
    }

    pub fn open_work(&self, room: usize) -> String {
        let (ledger, mut page) = (self.ledger, Page::new(wording::OPEN_WORK, room));
        if matches!(ledger.stance, Stance::Working | Stance::Stopped) && ledger.turns.current > 0 {
            let state = if ledger.stance == Stance::Working { "Open request" } else { "Interrupted request" };
            page.line(&format!("{state}: the user's words of turn {}, above.", ledger.turns.current));
        }
        let jobs = ledger
            .agenda
            .jobs
            .iter()
            .rev()
            .map(|job| format!("{} (turn {}): {}", job.id, job.turn, one_line(&job.label, 100)));
        page.list(
            "Started in the background and not seen to end. Check before you start one again:",
            "\n- ",
            &jobs.collect::<Vec<_>>(),
            page.room() * 2 / 3,
        );
        if let Some((turn, todos)) = ledger.agenda.todos(&self.live) {
            let open = todos.iter().filter(|todo| todo.state != TodoState::Closed);
            let open: Vec<String> = open
                .map(|todo| {
                    format!(
                        "{}{}",
                        todo.text,
                        if todo.state == TodoState::Started { " (in progress)" } else { "" }
                    )
                })
                .collect();
            let age =
                if self.is_current(turn) { String::new() } else { format!(", last updated in turn {turn}") };
            page.list(
                &format!("Todos ({} of {} open{age}):", open.len(), todos.len()),
                "\n- [ ] ",
                &open,
                page.room(),
            );
        }
        let Some(plan) = ledger.agenda.plan.as_ref().filter(|plan| self.live.contains(plan.turn)) else {
            return page.finish();
        };
        let turn = plan.turn;
        let is_under_way = turn == ledger.turns.current && ledger.stance != Stance::Finished;
        let (label, wanted) = match plan.state {
            PlanState::Approved if is_under_way => {
                (format!("Plan that the user approved in turn {turn}:\n> "), 7_000)
            }
            PlanState::Approved => {
                let wanted = if self.is_current(turn) { 2_000.max(room / 4) } else { 500.max(room / 8) };
                (
                    format!(
                        "Plan approved and worked on in turn {turn}; later words may have changed it:\n> "
                    ),
                    wanted,
                )
            }
            PlanState::Proposed => {
                ("Plan that awaits the user's approval. Do not act on it:\n> ".into(), 3_000)
            }
            PlanState::Rejected => {
                if self.is_current(turn) {
                    page.line(&format!(
                        "The user did not approve your plan of turn {turn}. Do not act on it."
                    ));
                }
                return page.finish();
            }
        };
        let text =
            crate::text::clip(&plan.text, wanted.min(page.room() * 9 / 10).saturating_sub(width(&label)));
        quote_within(&label, &text, page.room()).filter(|_| text.len() > 2).map(|quoted| page.line(&quoted));
        page.finish()
    }

    pub fn state(&self, room: usize) -> String {
        let (work, mut page) = (&self.ledger.work, Page::new(wording::STATE, room));
        let latest_first = |list: &[String]| list.iter().rev().cloned().collect::<Vec<String>>();
        if let Some(branch) = &work.branch {
            page.line(&format!("Branch: {branch}"));
        }
        let checks = work.checks.iter().rev().filter(|check| self.live.contains(check.turn)).map(|check| {
            let result = if check.failed { "FAILED" } else { "passed" };
            let since = if check.edited_since { ", files edited since" } else { "" };
            let gist = if check.gist.is_empty() { String::new() } else { format!(": {}", check.gist) };
            format!("`{}` {result} (turn {}{since}){gist}", check.command, check.turn)
        });
        let checks: Vec<String> = checks.collect();
        let for_files =
            page.room() - checks.first().map_or(0, |check| width(check) + 30).min(page.room() / 3);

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

        page.list("Last checks:", "\n- ", &checks, page.room());
        let errors = work.steps.iter().rev().filter(|step| step.turn == self.ledger.turns.current);
        let errors = errors.filter_map(|step| Some(format!("`{}`: {}", step.label, step.error.as_ref()?)));
        page.list(
            "Failed in this turn, with no later success:",
            "\n- ",
            &errors.take(3).collect::<Vec<_>>(),
            page.room(),
        );
        page.list("Commits, latest first:", "\n- ", &latest_first(&work.commits), 800);
        page.list("Pull requests:", ", ", &work.pull_requests, page.room());
        let only_read: Vec<String> =
            work.read.iter().rev().filter(|path| !work.changed.contains(path)).take(6).cloned().collect();
        page.list("Also read lately:", ", ", &only_read, 500);
        page.finish()
    }

    /// The calls of a turn that has not ended.
    pub fn steps(&self, room: usize) -> String {
        let (ledger, mut page) = (self.ledger, Page::new(wording::STEPS, room));
        if ledger.stance == Stance::Finished {
            return page.finish();
        }
        let steps = ledger
            .work
            .steps
            .iter()
            .filter(|step| step.turn == ledger.turns.current && ledger.stance != Stance::Asked);
        let steps =
            steps.map(|step| format!("- {}{}", step.label, if step.failed { " (failed)" } else { "" }));
        let mut lines: Vec<String> = steps
            .chain(ledger.unanswered_calls().map(|label| format!("- {label} (no result yet)")))
            .collect();
        lines.dedup();
        let mut left = page.room() + 1;
        let fitting = lines
            .iter()
            .rev()
            .take(8)
            .take_while(|line| left.checked_sub(width(line) + 1).map(|rest| left = rest).is_some())
            .count();
        lines[lines.len() - fitting..].iter().for_each(|line| _ = page.clipped_line(line));
        page.finish()
    }

    pub fn conclusions(&self, room: usize) -> String {
        let (ledger, mut page) = (self.ledger, Page::new(wording::CONCLUSIONS, room));
        let remarks: Vec<&Remark> =
            ledger.remarks.iter().filter(|remark| self.live.contains(remark.turn)).collect();
        // Remarks made along the way count only until their turn has a conclusion.
        let last_conclusion = remarks.iter().rposition(|remark| remark.concludes);
        let is_shown = |at: &usize| remarks[*at].concludes || last_conclusion.is_none_or(|last| *at > last);
        let order: Vec<usize> = (0..remarks.len()).rev().filter(is_shown).collect();
        let goal = stems(self.goal.unwrap_or_default());
        let is_on_goal =
            |at: usize| !goal.is_empty() && stems(&remarks[at].text).iter().any(|stem| goal.contains(stem));
        let order = sorted_by_key(&order, |at| {
            let demerits = [at + 1 < remarks.len(), Some(at) != last_conclusion, !is_on_goal(at)];
            demerits.into_iter().fold(0, |key, demerit| 2 * key + i64::from(demerit))
        });

        let mut left = page.room() + 1;
        let mut quoted: Vec<(usize, String)> = Vec::new();
        let mut wanted_by_conclusions = [4_500, 1_800, 1_000, 700, 500, 400, 300, 300].into_iter();
        for (place, &at) in order.iter().enumerate() {
            let remark = remarks[at];
            let wanted = if remark.concludes { wanted_by_conclusions.next().unwrap_or(0) } else { 900 };
            let share = if place + 1 < order.len() && left > 700 { left * 2 / 3 } else { left };
            let label =
                format!("[{}{}] ", remark.turn, if remark.concludes { "" } else { ", while working" });
            if let Some(text) = quote_within(&label, &remark.text, wanted.min(share.saturating_sub(1))) {
                left -= width(&text) + 1;
                quoted.push((at, text));
            }
            if left < 200 {
                break;
            }
        }
        sorted(quoted).iter().for_each(|(_, text)| _ = page.line(text));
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
        let shown = sorted(names_in(rest).into_iter().map(|(name, _)| name).collect());
        let unshown =
            self.ledger.names.ranked.iter().filter(|(name, _)| shown.binary_search(&name.as_str()).is_err());
        let names: Vec<&(String, u32)> = unshown.collect();
        let goal = self.goal.unwrap_or_default().to_lowercase();
        let goal = crate::text::terms::terms(&goal);
        let names = sorted_by_key(&names, |(name, score)| {
            let is_on_goal = goal.iter().any(|term| name.to_lowercase().contains(term));
            -i64::from(*score) * if is_on_goal { 400 } else { 100 } / (name.len() as i64 + 8)
        });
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

    /// What the ledger itself lacks, as phrases.
    pub fn omissions(&self, skipped_lines: usize) -> Vec<String> {
        let abandoned =
            self.ledger.words.iter().filter(|utterance| !self.live.contains(utterance.turn)).count();
        let phrases = [
            (abandoned, format!("{} that the user rewound", count(abandoned, "prompt"))),
            (
                skipped_lines,
                format!(
                    "{} of the transcript, skipped as unreadable or too long",
                    count(skipped_lines, "line")
                ),
            ),
        ];
        phrases.into_iter().filter(|(number, _)| *number > 0).map(|(_, phrase)| phrase).collect()
    }
}

fn quoted_section(heading: &'static str, text: Option<&str>, room: usize) -> String {
    let mut page = Page::new(heading, room);
    if let Some(quoted) = text.and_then(|text| quote_within("> ", text, page.room())) {
        page.line(&quoted);
    }
    page.finish()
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
