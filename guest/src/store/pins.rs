//! What the user has told a chain or a whole repository to keep, and a chain to drop.

use super::Store;
use super::chain::session_name;
use crate::host::json;
use crate::host::problem::Result;
use crate::text::fingerprint;

#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Chain(&'a str),
    /// Every session of the repository.
    Project,
}

pub struct Pin {
    name: String,
    /// This has been cleaned.
    pub text: String,
}

impl Pin {
    pub fn mark(&self) -> u64 {
        fingerprint(&self.text)
    }
}

impl Store {
    fn pins_folder(&self, scope: Scope) -> String {
        match scope {
            Scope::Chain(chain) => self.in_chain(chain, "pins"),
            Scope::Project => self.in_repository("pins"),
        }
    }

    /// The oldest stands first.
    pub async fn pins(&self, scope: Scope<'_>) -> Result<Vec<Pin>> {
        let (folder, mut pins) = (self.pins_folder(scope), Vec::new());
        for name in self.list(&folder).await? {
            let text = self.read_text(&format!("{folder}/{name}")).await?;
            pins.extend(text.filter(|text| !text.is_empty()).map(|text| Pin { name, text }));
        }
        Ok(pins)
    }

    pub async fn pin(&self, scope: Scope<'_>, text: String, salt: &str) -> Result<()> {
        if let Scope::Chain(chain) = scope {
            self.mark_used(chain).await?;
        }
        let folder = self.pins_folder(scope);
        let name = self.next_name(&self.list(&folder).await?, salt);
        self.write(&format!("{folder}/{name}"), text).await
    }

    pub async fn unpin(&self, scope: Scope<'_>, pin: &Pin) -> Result<()> {
        self.remove(&format!("{}/{}", self.pins_folder(scope), pin.name)).await?;
        match scope {
            Scope::Chain(_) => Ok(()),
            Scope::Project => self.remove(&self.in_repository(&format!("shown/{:016x}", pin.mark()))).await,
        }
    }

    /// The project's pins that the user has not been shown. With `settles`, they now count as shown.
    pub async fn unshown_pins(&self, settles: bool) -> Result<Vec<Pin>> {
        let mut pins = self.pins(Scope::Project).await?;
        if !pins.is_empty() {
            let shown = self.list(&self.in_repository("shown")).await?;
            pins.retain(|pin| !shown.contains(&format!("{:016x}", pin.mark())));
        }
        for pin in pins.iter().filter(|_| settles) {
            self.write(&self.in_repository(&format!("shown/{:016x}", pin.mark())), String::new()).await?;
        }
        Ok(pins)
    }

    /// The marks of the pins that a session's model has had.
    pub async fn given_pins(&self, chain: &str, session: &str) -> Result<Vec<u64>> {
        Ok(self
            .read_json(&self.in_chain(chain, &format!("given/{}", session_name(session))))
            .await?
            .unwrap_or_default())
    }

    pub async fn set_given_pins(&self, chain: &str, session: &str, marks: &[u64]) -> Result<()> {
        self.mark_used(chain).await?;
        self.write(&self.in_chain(chain, &format!("given/{}", session_name(session))), json::write(&marks))
            .await
    }

    /// The fingerprints of the lines that were forgotten.
    pub async fn forgotten(&self, chain: &str) -> Result<Vec<u64>> {
        let names = self.list(&self.in_chain(chain, "forgotten")).await?;
        Ok(names.iter().filter_map(|name| u64::from_str_radix(name, 16).ok()).collect())
    }

    pub async fn forget(&self, chain: &str, line: u64) -> Result<()> {
        self.mark_used(chain).await?;
        self.write(&self.in_chain(chain, &format!("forgotten/{line:016x}")), String::new()).await
    }

    /// Gives the chain `to`, of this folder, the pins and forgotten lines of the chain `from` in `source`.
    pub async fn copy_pins(&self, source: &Self, from: &str, to: &str) -> Result<()> {
        let (pins, held) = (source.pins(Scope::Chain(from)).await?, self.pins(Scope::Chain(to)).await?);
        for Pin { name, text } in pins.into_iter().filter(|pin| held.iter().all(|held| held.text != pin.text))
        {
            self.mark_used(to).await?;
            self.write(&self.in_chain(to, &format!("pins/{name}")), text).await?;
        }
        for line in source.forgotten(from).await? {
            self.forget(to, line).await?;
        }
        Ok(())
    }
}
