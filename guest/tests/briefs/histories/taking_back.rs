//! The moves by which a user changes their mind.

use super::History;
use super::model::{Conversation, Fate};
use crate::{has, lacks};

impl History {
    pub(super) fn stop(&mut self, seat: usize) {
        let (name, word) = (self.seats[seat].clone(), self.new_word());
        self.machine
            .session(&name)
            .user(&word)
            .bash("psql")
            .fails("stopped")
            .user("[Request interrupted by user]");
        self.model.say(&name, &word);
        self.record(&name);
        if !self.model.is_off && !self.model.at(&name).is_pruned {
            let visitor = self.visitor(seat % super::PLACES);
            let brief = self.machine.run(&visitor, &format!("take --peek --from {name}"));
            has(&brief, &["**Wait for the user.**", &word, "Interrupted request"]);
            lacks(&brief, &["Carry on"]);
        }
    }

    /// A host tells of a rewind only with a recording. The first prompt stays, since forks are known by it.
    pub(super) fn rewind(&mut self, seat: usize) {
        let name = self.seats[seat].clone();
        let live = self.model.at(&name).live_words();
        if let [_, .., last] = &live[..]
            && !self.model.is_off
        {
            self.record(&name);
            self.machine.session(&name).rewind(1);
            self.model.at(&name).rewound.insert(last.clone());
            self.record(&name);
        }
    }

    /// It may be a word that the session has taken from another.
    pub(super) fn forget(&mut self, seat: usize, choice: usize) {
        self.say_and_record(seat, false);
        let name = self.seats[seat].clone();
        let words = self.model.owed_to(&name);
        let word = words[choice % words.len()].to_owned();
        has(&self.machine.run(&name, &format!("forget {word}")), &["leave out", &word]);
        self.model.at(&name).forgotten.insert(word);
        if self.model.at(&name).last_used.is_some() {
            self.model.use_today(&name);
        }
    }

    pub(super) fn pin(&mut self, seat: usize) {
        let (name, pin) = (self.seats[seat].clone(), format!("Mind rule p{}x.", self.next()));
        if !self.model.is_off && !self.model.at(&name).is_pruned {
            self.say_and_record(seat, false);
            self.machine.run(&name, &format!("pin {pin}"));
            self.model.at(&name).pins.insert(pin);
        }
    }

    pub(super) fn unpin(&mut self, seat: usize) {
        let name = self.seats[seat].clone();
        if !self.model.is_off
            && let Some(pin) = self.model.at(&name).pins.pop_first()
        {
            self.say_and_record(seat, false);
            has(&self.machine.run(&name, &format!("unpin {pin}")), &["no longer hold", &pin]);
            self.model.at(&name).unpinned.insert(pin);
        }
    }

    /// The fork takes the next seat of the same place. `forks.rs` tests those of pruned and unrecorded sessions.
    pub(super) fn fork(&mut self, seat: usize) {
        let original = self.seats[seat].clone();
        let first_word = self.model.at(&original).words[0].0.clone();
        let mut relatives = self.model.sessions.values().filter(|session| session.words[0].0 == first_word);
        let is_plain = |session: &Conversation| {
            !session.is_pruned
                && session.words.iter().all(|(_, fate)| matches!(fate, Fate::Recorded | Fate::Pending))
        };
        if self.model.is_off || !relatives.all(is_plain) {
            return;
        }
        self.say_and_record(seat, false);
        let (name, seat) = (format!("s{}", self.next()), (seat + super::PLACES) % super::SEATS);
        *self.machine.session(&name) = self.machine.session(&original).fork();
        self.machine.host(&name).situation.project.clone_from(&self.places[seat % super::PLACES].0);
        self.model.fork(&name, &original);
        self.seats[seat] = name;
        self.say_and_record(seat, false);
    }

    pub(super) fn check_export(&mut self, name: &str) {
        let reply = self.machine.run(name, "export");
        let folder =
            reply.split_once("/store/").and_then(|(_, rest)| rest.split_once(',')).map(|(key, _)| key);
        assert_eq!(folder.is_none(), self.model.at(name).is_pruned, "{reply}");
        let files =
            self.machine.store.iter().filter(|(key, _)| folder.is_some_and(|folder| key.starts_with(folder)));
        lacks(&files.map(|(_, text)| text.as_str()).collect::<String>(), &self.model.denied_to(name));
    }
}
