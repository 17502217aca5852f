//! What a line's wording suggests. This only orders lines under pressure: none is needed to be kept.

use crate::text::needles::Needles;

/// Wording that sets a rule or takes one back, as whole words.
#[rustfmt::skip]
const STANDING_WORDS: &[&str] = &[
    "never", "always", "don't", "dont", "do not", "must", "mustn't", "avoid", "prefer", "only", "from now", "from here",
    "going forward", "in future", "no more", "no longer", "any more", "anymore", "every time", "whenever", "remember",
    "make sure", "ask me", "unless", "until", "instead", "stop", "rule", "alone", "allowed", "forbidden", "off limits",
    "everywhere", "stay", "stays", "keep", "every", "without", "before you", "second thought", "scrap", "scratch that",
    "forget", "ignore", "hold off", "hold", "changed my mind", "after all", "shouldn't", "should not", "important",
    "you can", "you may", "can now", "feel free", "free to", "ok to", "okay to", "is fine", "are fine", "welcome",
    "nunca", "siempre", "sempre", "jamás", "nada de", "sin", "não", "jamais", "toujours", "sans", "désormais", "nie",
    "niemals", "immer", "nicht", "keine", "kein", "ab jetzt", "alle", "nur", "mai", "non", "не", "никогда", "всегда",
    "только", "нельзя", "больше", "هرگز", "همیشه", "نکن", "نزن", "نباید", "باید", "فقط", "لا", "دائما", "أبدا",
];
/// The same, in scripts that put no space between words.
#[rustfmt::skip]
const STANDING_RUNS: &[&str] = &[
    "不要", "不能", "不准", "不用", "別", "别", "禁止", "必須", "必须", "務必", "务必", "以後", "以后", "一律", "永遠", "永远",
    "記得", "记得", "只能", "改用", "算了", "ないで", "今後", "必ず", "常に", "絶対", "やっぱり", "やめ", "統一", "지 마",
    "항상", "반드시", "절대", "앞으로", "금지",
];
#[rustfmt::skip]
const ACKNOWLEDGEMENTS: &[&str] = &[
    "ok", "okay", "k", "yes", "yep", "yeah", "yup", "y", "sure", "thanks", "thank", "you", "thx", "great", "good", "nice",
    "cool", "perfect", "wow", "lgtm", "continue", "go", "on", "ahead", "proceed", "please", "pls", "do", "it", "works",
    "looks", "sounds", "alright", "awesome", "done", "next", "carry", "resume", "好", "好的", "继续", "繼續", "谢谢", "謝謝",
    "はい", "ありがとう", "続けて", "お願いします", "네", "да", "спасибо", "sí", "gracias", "ja", "danke", "oui", "merci",
];
/// How a request for one thing tends to begin.
#[rustfmt::skip]
const REQUEST_OPENINGS: &[&str] = &[
    "can", "could", "why", "what", "how", "where", "is", "does", "did", "fix", "add", "run", "check", "look", "read",
    "show", "create", "implement", "update", "explain", "try", "let's", "lets", "rename", "remove", "refactor",
];

/// How a sentence begins that only says what the agent will do next.
const ANNOUNCEMENTS: [&str; 6] = ["Let me", "Let's", "Now ", "I'll ", "First, ", "Next, "];
/// Parts of the words by which programs report a fault.
#[rustfmt::skip]
static TROUBLE: Needles = Needles::new(&[
    "error", "fail", "fatal", "panic", "exception", "traceback", "warn", "denied", "refused", "not found", "no such",
    "cannot", "timed out", "conflict", "✗", "✘", "✕", "❌",
]);

/// Whether a sentence of the agent's only leads up to a call.
pub fn announces(sentence: &str) -> bool {
    sentence.ends_with([':', '：']) || ANNOUNCEMENTS.iter().any(|opening| sentence.starts_with(opening))
}

pub fn tells_of_trouble(line: &str) -> bool {
    // A test that passed is often named for the fault that it expects.
    let has_passed =
        || line.trim_start().starts_with(['✓', '✔', '√']) || line.ends_with(" ok") || line.contains("PASS");
    TROUBLE.any_in(line) && !has_passed()
}

/// Whether the line opens or closes a block of code in Markdown.
pub fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```")
}

/// `text` in lower case, as words between single spaces.
pub struct Wording(String);

impl Wording {
    pub fn of(text: &str) -> Self {
        let lower = text.to_lowercase().replace('’', "'");
        let words = lower.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
        Self(words.fold(" ".into(), |all: String, word| all + word + " "))
    }

    pub fn sounds_standing(&self) -> bool {
        let starts = self.0.match_indices(' ').map(|(at, _)| &self.0.as_bytes()[at + 1..]);
        let opens_with = |rest: &[u8], cue: &str| {
            rest.first() == cue.as_bytes().first()
                && rest.get(cue.len()) == Some(&b' ')
                && rest.starts_with(cue.as_bytes())
        };
        starts.into_iter().any(|rest| STANDING_WORDS.iter().any(|cue| opens_with(rest, cue)))
            || (!self.0.is_ascii() && STANDING_RUNS.iter().any(|cue| self.0.contains(cue)))
    }

    pub fn is_acknowledgement(&self) -> bool {
        self.0.split_whitespace().all(|word| ACKNOWLEDGEMENTS.contains(&word))
    }

    pub fn opens_as_request(&self) -> bool {
        let first = self
            .0
            .split_whitespace()
            .find(|word| !["ok", "now", "please", "and", "then", "also"].contains(word));
        first.is_some_and(|word| REQUEST_OPENINGS.contains(&word))
    }
}

/// Whether a line looks like a program's output or source, and not like something a person typed.
pub fn looks_pasted(line: &str) -> bool {
    let text = line.trim();
    let (mut letters, mut others) = (0, 0);
    for c in text.chars().filter(|c| !c.is_whitespace()) {
        match c.is_alphabetic()
            || matches!(c, ',' | '.' | '\'' | '’' | '?' | '!' | '、' | '。' | '，' | '\u{200c}')
        {
            true => letters += if c.is_ascii() { 1 } else { 2 },
            false => others += 1,
        }
    }
    let has_level = || ["INFO", "DEBUG", "WARN", "ERROR", "TRACE"].iter().any(|level| text.contains(level));
    // People indent, quote and end clauses with a semicolon too, so those count only against a line that is no prose.
    let is_set_off =
        line.starts_with("  ") || line.starts_with('\t') || text.starts_with("> ") || text.ends_with(';');
    let is_list_item =
        text.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['-', '*', '.', ')']);
    (others * 3 > letters && text.len() > 8)
        || letters == 0
        || (is_set_off && !is_list_item && !is_prose(text))
        || (others > 3 && has_level())
        || text.ends_with(['{', '}'])
        || ["$ ", "// ", "npm ", "warning:", "error:"].iter().any(|start| text.starts_with(start))
        || (text.starts_with("at ") && !is_prose(text))
}

/// Whether most of a line's words are plain ones, and none is an operator.
fn is_prose(text: &str) -> bool {
    let words: Vec<&str> = text.trim_start_matches(['>', ' ']).split_whitespace().collect();
    let is_plain = |word: &&&str| {
        word.trim_end_matches([',', '.', ';', ':', '!', '?'])
            .chars()
            .all(|c| c.is_alphabetic() || "'’-".contains(c))
    };
    let has_operator = words.iter().any(|word| ["=", "==", "=>", "->", ":=", "+=", "|", "{"].contains(word));
    !has_operator
        && (!text.is_ascii()
            || (words.len() >= 2 && words.iter().filter(is_plain).count() * 3 >= words.len() * 2))
}
