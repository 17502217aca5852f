//! How a brief opens and closes.

use super::page::{disarm, quoted_section};
use super::sections::Sections;
use super::words::Words;
use super::{Mode, Request};
use crate::ledger::{Ledger, Stance};
use crate::text::{count, one_line, printable, time, width};
use crate::wording;

/// All that stands before the user's words.
pub fn opening(ledger: &Ledger, request: &Request, pins: &str, has_instructions: bool) -> String {
    // A goal may have what pins leave of their half.
    let goal_room = (request.budget / 2).saturating_sub(width(pins)).max(request.budget / 8);
    let goal = quoted_section(wording::GOAL, request.goal.filter(|_| request.pursues_goal), goal_room);
    let mut text = header(ledger, request, has_instructions) + &goal + pins;
    if !request.receipt.is_empty() {
        let receipt = disarm(&one_line(request.receipt, request.budget / 5));
        text += &format!("\n{}\n{receipt}\n", wording::RECEIPT_HEADING);
    }
    text
}

fn header(ledger: &Ledger, request: &Request, has_instructions: bool) -> String {
    let origin: String =
        request.origin.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(24).collect();
    let id = request.handoff.map_or(String::new(), |(id, _)| format!(" id=\"{id}\""));
    let number = request.handoff.map_or(String::new(), |(_, number)| format!(" (handoff {number})"));
    let folder = request
        .moved_folder
        .or(ledger.work.folder.as_deref())
        .map_or(String::new(), |folder| format!(" in {}", disarm(&one_line(&printable(folder), 120))));
    let age = match (ledger.load.last_active_ms, request.now_ms) {
        (Some(then), Some(now)) => format!(" Last active {}.", time::ago(then, now)),
        (Some(then), None) => format!(" Last active {}.", time::date(then)),
        (None, _) => String::new(),
    };
    let moved =
        request.new_folder.map(|folder| wording::other_folder(&disarm(&one_line(&printable(folder), 120))));
    let moved = moved.or(request.is_from_file.then(|| wording::portable::CAME_IN_A_FILE.into()));
    let moved = moved.map_or(String::new(), |sentence| format!(" {sentence}"));
    let stance = match ledger.stance {
        _ if request.prompt_follows => wording::NEW_PROMPT_FOLLOWS,
        _ if request.pursues_goal => wording::TOWARDS_GOAL,
        Stance::Working if ledger.agenda.is_triggered(ledger.turns.open_request()) => wording::WORKING,
        Stance::Working if ledger.turns.current > 0 && ledger.awaits_first_reply() => {
            wording::NEW_PROMPT_FOLLOWS
        }
        Stance::Working => wording::WORKING,
        Stance::Finished => wording::FINISHED,
        Stance::Asked => wording::ASKED,
        Stance::Stopped => wording::STOPPED,
        Stance::BrokenOff => wording::BROKEN_OFF,
    };
    let mode = if ledger.agenda.is_in_plan_mode { format!(" {}", wording::PLAN_MODE) } else { String::new() };
    let authority = if ledger.words.is_empty() && !ledger.agenda.assignments.is_empty() {
        wording::AUTHORITY_IN_A_TEAM
    } else if request.origin == wording::APPLICATION {
        wording::AUTHORITY_IN_AN_APPLICATION
    } else if has_instructions {
        wording::AUTHORITY_WITH_INSTRUCTIONS
    } else {
        wording::AUTHORITY
    };
    format!(
        "{}{id} from=\"{origin}\">\nYou are continuing your own work{folder}, in a fresh context{number}.{age}{moved}{}\n{stance}{mode}\n{authority}\n",
        wording::BRIEF_OPEN,
        disarm(request.sequel),
    )
}

pub fn closing(sections: &Sections, request: &Request, words: &Words, unfitted_pins: usize) -> String {
    let mut parts = vec![match request.mode {
        Mode::Seed => "File contents, most output, and any gaps in the story".to_owned(),
        Mode::Pointer => "The working state, tool output and your replies".to_owned(),
    }];
    let dropped = words.dropped.len() + sections.ledger.shed_words;
    if unfitted_pins > 0 {
        parts.push(format!("all or part of {}", count(unfitted_pins, "pin")));
    }
    if words.shortened > 0 {
        parts.push(format!("parts of {}, marked […]", count(words.shortened, "message")));
    }
    let images: usize = sections.ledger.live_words().iter().map(|words| words.images()).sum();
    let mut losses = sections.losses(request.skipped_lines);
    if images > request.carried_images {
        losses.push(format!("{} that the user attached", count(images - request.carried_images, "image")));
    }
    if dropped > 0 {
        parts.push(format!("{dropped} of the user's messages"));
    }
    let may_be_reversed = words.has_later_gaps || sections.ledger.shed_words > 0;
    let warning = if may_be_reversed { format!(" {}", wording::MAY_BE_REVERSED) } else { String::new() };
    let retrieval = disarm(&one_line(request.retrieval, 400));
    let sentence = |opening: &str, items: Vec<String>| {
        if items.is_empty() { String::new() } else { format!(" {opening} {}.", items.join("; ")) }
    };
    let withdrawn = sentence(wording::TAKEN_BACK, sections.withdrawn());
    let losses = sentence(wording::LOST, losses);
    format!(
        "\n{}\n{}.{warning} {retrieval}{withdrawn}{losses}\n{}\n",
        wording::LEFT_OUT,
        parts.join("; "),
        wording::BRIEF_CLOSE
    )
}
