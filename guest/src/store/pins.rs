//! What the user has told a session, or a whole repository, to keep.

use super::Store;
use super::marks::Mark;
use super::repository::Repository;
use super::session::SessionFolder;
use crate::host::problem::Result;
use crate::text::fingerprint;

pub const MAX_PINS: usize = 50;
pub const MAX_PIN_CHARS: usize = 2_000;

#[derive(Clone)]
pub struct Pin {
    /// It is new each time that something is pinned, also if the words are not.
    pub name: String,
    /// This has been cleaned.
    pub text: String,
}

/// Ends the name of a pin that was made while recording was off.
const UNRECORDED: &str = "-unrecorded";

impl Pin {
    /// Whether a search from outside its session may find it.
    pub fn is_recorded(&self) -> bool {
        !self.name.ends_with(UNRECORDED)
    }
}

/// The pins of one session or one repository, a file to each.
pub struct Pins<'a> {
    store: &'a Store,
    folder: String,
}

impl<'a> Pins<'a> {
    pub fn in_folder(store: &'a Store, folder: String) -> Self {
        Self { store, folder }
    }

    /// The oldest stands first.
    pub async fn read(&self) -> Result<Vec<Pin>> {
        Ok(self.read_all().await?.into_iter().filter(|pin| !pin.text.is_empty()).collect())
    }

    /// The names of those that were withdrawn here.
    pub async fn withdrawn(&self) -> Result<Vec<String>> {
        Ok(self.read_all().await?.into_iter().filter(|pin| pin.text.is_empty()).map(|pin| pin.name).collect())
    }

    async fn read_all(&self) -> Result<Vec<Pin>> {
        let mut pins = Vec::new();
        for name in self.store.list(&self.folder).await? {
            let text = self.store.read_text(&format!("{}/{name}", self.folder)).await?;
            pins.extend(text.map(|text| Pin { name, text }));
        }
        Ok(pins)
    }

    pub async fn add(&self, text: String, salt: &str, is_recorded: bool) -> Result<()> {
        let name = self.store.next_name(&self.store.list(&self.folder).await?, salt)
            + if is_recorded { "" } else { UNRECORDED };
        self.store.write(&format!("{}/{name}", self.folder), text).await
    }

    /// Adds those whose words are not pinned here yet, and that were not withdrawn here.
    pub async fn copy_in(&self, pins: &[Pin]) -> Result<()> {
        if pins.is_empty() {
            return Ok(());
        }
        let held = self.read().await?;
        for pin in pins.iter().filter(|pin| held.iter().all(|held| held.text != pin.text)) {
            self.store.create(&format!("{}/{}", self.folder, pin.name), pin.text.clone()).await?;
        }
        Ok(())
    }

    /// As `remove`, but it leaves an empty file, so that the pin is not copied in again.
    pub async fn withdraw(&self, pin: &Pin) -> Result<()> {
        self.store.write(&format!("{}/{}", self.folder, pin.name), String::new()).await
    }

    pub async fn remove(&self, pin: &Pin) -> Result<()> {
        self.store.remove(&format!("{}/{}", self.folder, pin.name)).await
    }
}

impl SessionFolder {
    pub fn pins(&self) -> Pins<'_> {
        Pins::in_folder(self.store(), self.key("pins"))
    }

    /// Those that an agent's shell has asked for. They count only once the user has confirmed them.
    pub fn proposed_pins(&self) -> Pins<'_> {
        Pins::in_folder(self.store(), self.key("proposed"))
    }

    /// Gives it the pins of a session that it continues or copies.
    pub async fn copy_pins(&self, pins: &[Pin]) -> Result<()> {
        if !pins.is_empty() {
            self.add_mark(Mark::Pinned).await?;
        }
        self.pins().copy_in(pins).await
    }
}

impl Repository {
    pub fn pins(&self) -> Pins<'_> {
        Pins::in_folder(&self.store, self.key("pins"))
    }

    /// Those that an agent's shell has proposed for the repository.
    pub fn proposed_pins(&self) -> Pins<'_> {
        Pins::in_folder(&self.store, self.key("proposed"))
    }

    /// Those of the project's `pins` that the user has not been shown.
    pub async fn unshown(&self, mut pins: Vec<Pin>) -> Result<Vec<Pin>> {
        if !pins.is_empty() {
            let shown = self.store.list(&self.key("shown")).await?;
            pins.retain(|pin| !shown.contains(&shown_name(pin)));
        }
        Ok(pins)
    }

    pub async fn set_shown(&self, pin: &Pin, is_shown: bool) -> Result<()> {
        let key = self.key(&format!("shown/{}", shown_name(pin)));
        if is_shown { self.store.create_empty(&key).await } else { self.store.remove(&key).await }
    }
}

fn shown_name(pin: &Pin) -> String {
    format!("{:016x}", fingerprint(&pin.text))
}
