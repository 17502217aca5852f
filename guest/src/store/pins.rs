//! What the user has told a chain to keep, and to drop.

use super::Store;
use crate::problem::Result;

pub struct Pin {
    name: String,
    /// Redacted.
    pub text: String,
}

impl Store {
    /// The oldest first.
    pub async fn pins(&self, chain: &str) -> Result<Vec<Pin>> {
        let mut pins = Vec::new();
        for name in self.list(&self.in_chain(chain, "pins")).await? {
            let text = self.read_text(&self.in_chain(chain, &format!("pins/{name}"))).await?;
            pins.extend(text.filter(|text| !text.is_empty()).map(|text| Pin { name, text }));
        }
        Ok(pins)
    }

    pub async fn pin(&self, chain: &str, text: String, salt: &str) -> Result<()> {
        self.mark_used(chain).await?;
        let name = self.next_name(&self.list(&self.in_chain(chain, "pins")).await?, salt);
        self.write(&self.in_chain(chain, &format!("pins/{name}")), text).await
    }

    pub async fn unpin(&self, chain: &str, pin: &Pin) -> Result<()> {
        self.remove(&self.in_chain(chain, &format!("pins/{}", pin.name))).await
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

    /// For a session that moves to another chain.
    pub async fn copy_pins(&self, from: &str, to: &str) -> Result<()> {
        for Pin { name, text } in self.pins(from).await? {
            self.mark_used(to).await?;
            self.write(&self.in_chain(to, &format!("pins/{name}")), text).await?;
        }
        for line in self.forgotten(from).await? {
            self.forget(to, line).await?;
        }
        Ok(())
    }
}
