//! Random histories of several repositories, against a plain model.
//!
//! Nothing is lost, nothing that was erased is on disk, nothing that was withdrawn is told, and nothing crosses
//! between repositories.

pub mod machine;
mod model;
mod taking_back;

use crate::{has, lacks};
use machine::{Machine, Work};
use model::{Conversation, Fate, Model};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const DAY_MS: u64 = 86_400_000;
/// Each has three sessions at a time.
const PLACES: usize = 2;
const SEATS: usize = 3 * PLACES;

#[derive(Debug, Clone)]
enum Move {
    Say { seat: usize, is_long: bool },
    SayAndDie { seat: usize, effects: usize },
    AllSayAtOnce { strides: Vec<usize> },
    Take { seat: usize, from: usize, dies_first_after: Option<usize> },
    HandOff { seat: usize, dies_first_after: Option<usize> },
    Prune { seat: usize, dies_first_after: Option<usize> },
    PruneWhileItSpeaks { seat: usize, strides: Vec<usize> },
    Stop { seat: usize },
    Rewind { seat: usize },
    Forget { seat: usize, choice: usize },
    Pin { seat: usize },
    Unpin { seat: usize },
    Fork { seat: usize },
    StartAnother { seat: usize },
    TurnOff { command: &'static str },
    TurnOn,
    Rename { place: usize },
    CloneAnotherThere { place: usize },
    TwelveDaysPass,
}

fn any_move() -> impl Strategy<Value = Move> {
    let (kill, strides) = (|| proptest::option::weighted(0.3, 0..70usize), || vec(1..12usize, 1..6));
    prop_oneof![
        6 => (0..SEATS, prop::bool::weighted(0.1)).prop_map(|(seat, is_long)| Move::Say { seat, is_long }),
        2 => (0..SEATS, 0..50usize).prop_map(|(seat, effects)| Move::SayAndDie { seat, effects }),
        2 => strides().prop_map(|strides| Move::AllSayAtOnce { strides }),
        5 => (0..SEATS, 0..SEATS, kill()).prop_map(|(seat, from, dies_first_after)| Move::Take { seat, from, dies_first_after }),
        4 => (0..SEATS, kill()).prop_map(|(seat, dies_first_after)| Move::HandOff { seat, dies_first_after }),
        1 => (0..SEATS, kill()).prop_map(|(seat, dies_first_after)| Move::Prune { seat, dies_first_after }),
        1 => (0..SEATS, strides()).prop_map(|(seat, strides)| Move::PruneWhileItSpeaks { seat, strides }),
        1 => (0..SEATS).prop_map(|seat| Move::Stop { seat }),
        4 => (0..SEATS).prop_map(|seat| Move::Rewind { seat }),
        3 => (0..SEATS, 0..8usize).prop_map(|(seat, choice)| Move::Forget { seat, choice }),
        3 => (0..SEATS).prop_map(|seat| Move::Pin { seat }),
        3 => (0..SEATS).prop_map(|seat| Move::Unpin { seat }),
        3 => (0..SEATS).prop_map(|seat| Move::Fork { seat }),
        1 => (0..SEATS).prop_map(|seat| Move::StartAnother { seat }),
        1 => prop::sample::select(vec!["off", "remember off"]).prop_map(|command| Move::TurnOff { command }),
        3 => Just(Move::TurnOn),
        1 => (0..PLACES).prop_map(|place| Move::Rename { place }),
        1 => (0..PLACES).prop_map(|place| Move::CloneAnotherThere { place }),
        3 => Just(Move::TwelveDaysPass),
    ]
}

#[derive(Default)]
struct History {
    machine: Machine,
    model: Model,
    /// The path and the number of the repository at each place.
    places: [(String, usize); PLACES],
    seats: [String; SEATS],
    is_disabled: bool,
    /// Makes each name new.
    count: usize,
}

impl History {
    fn new() -> Self {
        let mut history = Self::default();
        history.machine.now_ms = 25_000 * DAY_MS;
        for place in 0..PLACES {
            history.places[place].0 = format!("/place{place}");
            history.clone_another(place);
        }
        history
    }

    fn next(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    fn clone_another(&mut self, place: usize) {
        self.places[place].1 = self.next();
        self.machine.git.insert(self.places[place].0.clone(), String::new());
        (place..SEATS).step_by(PLACES).for_each(|seat| self.start_another(seat));
    }

    fn start_another(&mut self, seat: usize) {
        let (name, (path, repository)) = (format!("s{}", self.next()), self.places[seat % PLACES].clone());
        self.machine.host(&name).situation.project = path;
        self.model.sessions.insert(name.clone(), Conversation { repository, ..Conversation::default() });
        self.seats[seat] = name;
        self.say_and_record(seat, false);
    }

    /// A new session at that place, which says nothing.
    fn visitor(&mut self, place: usize) -> String {
        let name = format!("visitor{}", self.next());
        self.machine.host(&name).situation.project.clone_from(&self.places[place].0);
        name
    }

    fn new_word(&mut self) -> String {
        format!("Keep column q{}x.", self.next())
    }

    fn say(&mut self, seat: usize, is_long: bool) -> String {
        let (name, word) = (self.seats[seat].clone(), self.new_word());
        let session = self.machine.session(&name).user(&word);
        if is_long {
            session.bash("cat dump").gives(&format!("{}\n", "=".repeat(999)).repeat(220));
        }
        session.agent("Understood.");
        self.model.say(&name, &word);
        name
    }

    fn say_and_record(&mut self, seat: usize, is_long: bool) {
        let name = self.say(seat, is_long);
        self.record(&name);
    }

    fn record(&mut self, name: &str) {
        self.machine.record(name);
        self.model.record(name);
    }

    /// The user gives a command again after a kill.
    fn run(&mut self, name: &str, line: &str, dies_first_after: Option<usize>) -> String {
        if let Some(effects) = dies_first_after {
            self.machine.kill_after(name, Work::Command(line.into()), effects);
        }
        self.machine.run(name, line)
    }

    fn make(&mut self, next: Move) {
        match next {
            Move::Say { seat, is_long } => self.say_and_record(seat, is_long),
            Move::SayAndDie { seat, effects } => {
                // So that the kill leaves no doubt of the day of its last use.
                self.say_and_record(seat, false);
                let name = self.say(seat, effects % 4 == 0);
                self.machine.kill_after(&name, Work::Record, effects);
            }
            Move::AllSayAtOnce { strides } => {
                let names: Vec<String> = (0..SEATS).map(|seat| self.say(seat, false)).collect();
                let works: Vec<_> = names.iter().map(|name| (name.as_str(), Work::Record)).collect();
                self.machine.together(&works, &strides);
                names.iter().for_each(|name| self.model.record(name));
            }
            Move::Take { seat, from, dies_first_after } => self.take(seat, from, dies_first_after),
            Move::HandOff { seat, dies_first_after } => self.hand_off(seat, dies_first_after),
            Move::Prune { seat, dies_first_after } => {
                let (name, visitor) = (self.seats[seat].clone(), self.visitor(seat % PLACES));
                if self.model.at(&name).last_used.is_some() {
                    self.run(&visitor, &format!("prune {name}"), dies_first_after);
                    self.model.prune(&name);
                }
            }
            Move::PruneWhileItSpeaks { seat, strides } => {
                let (name, visitor) = (self.seats[seat].clone(), self.visitor(seat % PLACES));
                if self.model.at(&name).last_used.is_some() {
                    self.say(seat, strides.len() == 1);
                    let prune = Work::Command(format!("prune {name}"));
                    self.machine.together(&[(&name, Work::Record), (&visitor, prune)], &strides);
                    self.model.prune(&name);
                }
            }
            Move::Stop { seat } => self.stop(seat),
            Move::Rewind { seat } => self.rewind(seat),
            Move::Forget { seat, choice } => self.forget(seat, choice),
            Move::Pin { seat } => self.pin(seat),
            Move::Unpin { seat } => self.unpin(seat),
            Move::Fork { seat } => self.fork(seat),
            Move::StartAnother { seat } => self.start_another(seat),
            Move::TurnOff { command } => {
                let visitor = self.visitor(0);
                self.machine.run(&visitor, command);
                (self.model.is_off, self.is_disabled) = (true, self.is_disabled || command == "off");
            }
            Move::TurnOn => self.turn_on(),
            Move::Rename { place } => self.rename(place),
            Move::CloneAnotherThere { place } => self.clone_another(place),
            Move::TwelveDaysPass => self.pass_twelve_days(),
        }
    }

    fn take(&mut self, seat: usize, from: usize, dies_first_after: Option<usize>) {
        let (name, source) = (self.seats[seat].clone(), self.seats[from].clone());
        if seat == from || self.model.is_off || self.model.at(&name).is_pruned {
            return;
        }
        self.say_and_record(from, false);
        self.say_and_record(seat, false);
        let reply = self.run(&name, &format!("take --from {source}"), dies_first_after);
        if seat % PLACES == from % PLACES && !self.model.at(&source).is_pruned {
            has(&reply, &["<baton-brief"]);
            self.model.take(&name, &source);
            lacks(&reply, &self.model.withdrawn_in(&name, &source));
        } else {
            lacks(&reply, &["Keep column"]);
        }
    }

    fn hand_off(&mut self, seat: usize, dies_first_after: Option<usize>) {
        if self.is_disabled {
            return;
        }
        self.say_and_record(seat, false);
        let name = self.seats[seat].clone();
        let brief = self.run(&name, "now", dies_first_after);
        self.model.use_today(&name);
        let session = self.model.at(&name);
        session.handed_off = session.words.iter().map(|(word, _)| word.clone()).collect();

        self.model.owed_to(&name).iter().for_each(|word| has(&brief, &[word]));
        lacks(&brief, &self.model.denied_to(&name));
        let session = &self.model.sessions[&name];
        session.pins.iter().for_each(|pin| has(&brief, &[pin]));
        session.unpinned.iter().for_each(|pin| lacks(&brief, &[pin]));
        self.check_export(&name);
    }

    fn turn_on(&mut self) {
        let visitor = self.visitor(0);
        self.machine.run(&visitor, "on");
        self.machine.run(&visitor, "remember on");
        (self.model.is_off, self.is_disabled) = (false, false);
    }

    fn rename(&mut self, place: usize) {
        let path = format!("/renamed{}", self.next());
        let id = self.machine.git.remove(&self.places[place].0).unwrap();
        self.machine.git.insert(path.clone(), id);
        for seat in (place..SEATS).step_by(PLACES) {
            self.machine.host(&self.seats[seat]).situation.project.clone_from(&path);
        }
        self.places[place].0 = path;
    }

    /// Somebody works on the last two of them.
    fn pass_twelve_days(&mut self) {
        self.turn_on();
        let visitor = self.visitor(0);
        for days in [11, 1] {
            self.machine.now_ms += days * DAY_MS;
            self.machine.session(&visitor).user("Hello.").agent("Hello.");
            self.machine.record(&visitor);
        }
        self.model.pass_days(12);
    }

    fn check_disk(&self) {
        for (word, holders) in self.model.holders() {
            let is_erased = |(session, fate): &(&Conversation, Fate)| {
                let is_private = *fate == Fate::SaidWhileOff && !session.handed_off.contains(word);
                session.is_pruned || session.last_used.is_none() || is_private
            };
            if holders.iter().all(is_erased) {
                assert!(!self.machine.holds(word), "`{word}` is on disk");
            } else if holders.iter().any(|holder| !is_erased(holder) && holder.1 == Fate::Recorded) {
                assert!(self.machine.holds(word), "`{word}` is lost");
            }
        }
    }

    fn check_recall(&mut self) {
        self.turn_on();
        for place in 0..PLACES {
            let visitor = self.visitor(place);
            for (word, mut holders) in self.model.holders() {
                holders.retain(|(session, fate)| {
                    let is_in_sight =
                        session.repository == self.places[place].1 && session.last_used.is_some();
                    let is_withdrawn = session.rewound.contains(word)
                        || session.forgotten.contains(word)
                        || session
                            .takers
                            .iter()
                            .any(|taker| self.model.sessions[taker].forgotten.contains(word));
                    is_in_sight && !is_withdrawn && *fate != Fate::SaidWhileOff
                });
                let answer = self.machine.run(&visitor, &format!("recall {}", &word[12..word.len() - 1]));
                if holders.is_empty() {
                    lacks(&answer, &[word]);
                } else if holders.iter().any(|(_, fate)| *fate == Fate::Recorded) {
                    has(&answer, &[word]);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn exhaustive_store_keeps_erases_and_finds_what_the_model_does(moves in vec(any_move(), 1..40)) {
        let mut history = History::new();
        for next in moves {
            history.make(next);
            history.check_disk();
        }
        history.check_recall();
    }
}
