//! Passwords that are several words, and what tells them from a caption or a remark.

use super::label::{has_word, mentions_a_secret};
use super::line::last_word;
use super::look::is_wordy;
use super::placeholder::{is_description, is_placeholder};
use super::verdict::Tie;
use super::{Span, near, near_before};

const MAX_PHRASE_BYTES: usize = 100;
/// Few sentences do without one of these, and few passphrases have one.
const JOINING_WORDS: &str = "a an the is are was be been not no never can may will does do has have to of for from \
    in on at by with without and or if as than only it its this that our their via per when now \
    but so just still also always into inside under about after before somewhere";
/// What forms, messages and manuals say about a password.
const FORM_WORDS: &str = "you your must should cannot too here again please enter type confirm repeat retype new \
    old current forgot reset change show hide required optional invalid incorrect wrong match least minimum \
    maximum characters chars letters digits long short weak strong plain text string field value user default \
    same see ask use using used none hash case empty blank login account credential";
/// In `DB_PASSWORD=x make test`, the words after the first are a command.
const PROGRAMS: &str = "make npm npx pnpm yarn node bun deno python python3 pytest uv poetry go cargo docker \
    psql mysql bundle rails rake php java mvn gradle dotnet bash sh sudo ssh sshpass git helm kubectl \
    terraform restic borg mix flask just run exec";

fn has_any(text: &str, words: &str) -> bool {
    text.split([' ', '-', '_']).any(|word| has_word(words, word.trim_matches(|c: char| !c.is_alphabetic())))
}

/// What a form or a message says about a password.
pub fn is_caption(given: &str) -> bool {
    if !given.contains(' ') {
        return given.eq_ignore_ascii_case("password");
    }
    let (is_capitalised, names_it) = (given.starts_with(char::is_uppercase), mentions_a_secret(given));
    let is_sentence = !given.is_ascii()
        || (is_capitalised && (names_it || given.ends_with(['.', '?', ':']) || given.ends_with(" passe")))
        || ((is_capitalised || names_it) && has_any(given, FORM_WORDS))
        || (names_it && has_any(given, JOINING_WORDS));
    is_sentence && is_wordy(given)
}

/// Whether `given` is at least `least` words that make no sentence.
pub fn is_passphrase(given: &str, least: usize) -> bool {
    are_plain_words(given, least)
        && !has_any(given, JOINING_WORDS)
        && !has_any(given, FORM_WORDS)
        && !mentions_a_secret(given)
}

fn are_plain_words(given: &str, least: usize) -> bool {
    let mut words = given.split([' ', '-', '_', '.']);
    let is_plain = |word: &str| word.len() >= 2 && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    words.clone().count() >= least
        && words.clone().all(is_plain)
        && words.next().is_some_and(|first| !is_description(first) && !is_placeholder(first))
}

/// The words from `start` to the end of the line, if together they are a password without quotes.
pub fn to_line_end(text: &str, name: &Span, start: usize, tie: Tie) -> Option<Span> {
    let reach = near(text, start, MAX_PHRASE_BYTES);
    let line = reach
        .split_once('\n')
        .map(|(line, _)| line)
        .or((start + reach.len() == text.len()).then_some(reach))?;
    let line = line.split(" #").next()?.trim_end();
    let phrase = if tie == Tie::Statement { line.trim_end_matches('.') } else { line };
    let second = phrase.split(' ').nth(1)?;
    let is_command = phrase.contains(['_', '.', '-']) || has_word(PROGRAMS, second);
    // A setting starts its line. A remark, or a parameter's description, has words before the name.
    let before = near_before(text, name.start, 24).rsplit('\n').next()?;
    let is_described = tie != Tie::Statement
        && before.ends_with(' ')
        && !has_word("export set env", last_word(before))
        && before.contains(char::is_alphabetic);
    let words = phrase.trim_end_matches('!');
    let is_password = match tie {
        Tie::Statement => is_passphrase(words, 4),
        // Nobody writes a remark straight after such a sign.
        _ if text[name.end..start] == *"=" => {
            are_plain_words(words, 3)
                && !is_caption(words)
                && !mentions_a_secret(words)
                && !words.contains(" and ")
        }
        _ => is_passphrase(words, 3),
    };
    (is_password && !is_command && !is_described).then_some(start..start + phrase.len())
}
