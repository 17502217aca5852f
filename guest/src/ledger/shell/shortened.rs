//! A command line on one line, with `…` for what is left out of it.

use super::{CONTROL_ENDS, CommandLine, LineCommand};
use baton_scan::shell::{Lexeme, LexemeKind};
use std::ops::Range;

/// A longer quotation is a script or a message, and a shorter one is a pattern or a name.
const MAX_QUOTATION_BYTES: usize = 80;
/// A line break after one of these stands for no semicolon.
const OPENING_WORDS: [&str; 5] = ["do", "then", "else", "in", "{"];

impl CommandLine<'_> {
    pub fn has_document(&self) -> bool {
        self.lexemes.iter().any(|lexeme| lexeme.kind == LexemeKind::Document)
    }

    pub fn on_one_line(&self) -> String {
        self.spelt(0..self.text.len(), |_| false)
    }

    /// The line without its here-documents, and without the long quotations that would hide what follows them.
    pub fn without_inner_scripts(&self) -> String {
        let is_last = |lexeme: &Lexeme| !self.text[lexeme.span.end..].contains(char::is_alphanumeric);
        self.spelt(0..self.text.len(), |lexeme| {
            lexeme.kind == LexemeKind::Document || (is_script(lexeme) && !is_last(lexeme))
        })
    }

    /// The line with `…` for its scripts, and for what comes before its last check and is no check, pipe of one, or
    /// `cd`. With `names_printers`, each gap names a program in it that may have printed something.
    pub fn without_preparation(&self, names_printers: bool) -> String {
        let last_check = self.steps.iter().rposition(LineCommand::is_check).unwrap_or(0);
        let (mut shown, mut kept_text) = (String::new(), 0..0);
        let (mut gap_start, mut is_kept) = (0, false);
        for (index, step) in self.steps.iter().enumerate().take(last_check + 1) {
            is_kept = step.is_check()
                || (step.changes_folder() && !step.is_controlled)
                || (is_kept && step.command.is_piped_into());
            if !is_kept {
                continue;
            }
            if gap_start < index {
                shown += &self.spelt(kept_text.clone(), is_script);
                shown += &self.spelt_gap(gap_start..index, names_printers);
                kept_text.start = step.command.span.start;
            }
            kept_text.end = step.command.span.end;
            gap_start = index + 1;
        }
        shown + &self.spelt(kept_text.start..self.text.len(), is_script)
    }

    /// What stands for the steps in `gap`. The brackets of subshells stay, since they show how far a `cd` holds.
    fn spelt_gap(&self, gap: Range<usize>, names_printer: bool) -> String {
        let depth_before = self.steps[..gap.start].last().map_or(0, |step| step.command.depth);
        let depth_after = self.steps[gap.end].command.depth;
        let depths = self.steps[gap.start..=gap.end].iter().map(|step| step.command.shared_depth);
        let lowest_depth = depths.min().unwrap_or(0);

        let mut shown = " …".to_owned() + &") …".repeat(depth_before - lowest_depth);
        if names_printer && let Some(program) = last_printer(&self.steps[gap]) {
            shown += &format!(" {program} …");
        }
        shown + " " + &"(".repeat(depth_after - lowest_depth)
    }

    /// A part of the line, without comments and with a semicolon where a line break ends a command.
    fn spelt(&self, part: Range<usize>, is_left_out: impl Fn(&Lexeme) -> bool) -> String {
        let (mut shown, mut position) = (String::new(), part.start);
        for lexeme in &self.lexemes {
            if lexeme.span.start < position || lexeme.span.end > part.end {
                continue;
            }
            let replacement = match lexeme.kind {
                LexemeKind::Comment => "",
                LexemeKind::CommandEnd => "; ",
                _ if !is_left_out(lexeme) => continue,
                LexemeKind::Document => " …",
                LexemeKind::Quotation => "…",
            };
            shown += &self.text[position..lexeme.span.start];
            position = lexeme.span.end;
            if lexeme.kind == LexemeKind::CommandEnd {
                shown.truncate(shown.trim_end().len());
                let last_word = shown.rsplit(char::is_whitespace).next().unwrap_or_default();
                if OPENING_WORDS.contains(&last_word) || self.text[position..part.end].trim().is_empty() {
                    shown.push(' ');
                    continue;
                }
            }
            shown += replacement;
        }
        shown + &self.text[position..part.end]
    }
}

fn is_script(lexeme: &Lexeme) -> bool {
    lexeme.kind == LexemeKind::Document || lexeme.span.len() > MAX_QUOTATION_BYTES
}

/// The last program among `steps` that starts a pipeline and may print.
fn last_printer(steps: &[LineCommand]) -> Option<&str> {
    // A variable, or the text of a here-string, may stand in a program's place.
    let is_name = |word: &&str| word.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    let printers = steps.iter().filter(|step| !step.is_silent() && !step.command.is_piped_into());
    printers.map(LineCommand::program).filter(is_name).rfind(|program| !CONTROL_ENDS.contains(program))
}
