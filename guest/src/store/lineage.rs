//! The handoffs that one grew from, and the pieces of their records.

use super::Store;
use super::chain::{HandoffId, Manifest};
use crate::host::problem::Result;
use crate::record::Renumbering;
use std::collections::BTreeSet;
use std::rc::Rc;

pub struct Ancestor {
    pub manifest: Manifest,
    /// What later merges did to its turns' numbers, in order.
    renumberings: Vec<Rc<Renumbering>>,
}

pub struct Piece<'a> {
    pub manifest: &'a Manifest,
    pub number: u32,
    renumberings: Vec<&'a Renumbering>,
}

impl Piece<'_> {
    /// The number that a turn of this piece has today.
    pub fn turn(&self, recorded: u32) -> u32 {
        self.renumberings.iter().fold(recorded, |turn, renumbering| renumbering.apply(turn))
    }
}

impl From<Manifest> for Ancestor {
    fn from(manifest: Manifest) -> Self {
        Self { manifest, renumberings: Vec::new() }
    }
}

impl Ancestor {
    /// The handoffs that it grew from directly, each with its renumberings.
    fn parents(&self) -> Vec<(HandoffId, Vec<Rc<Renumbering>>)> {
        let Some(merged) = &self.manifest.merged else {
            return self.manifest.parent.iter().map(|id| (id.clone(), self.renumberings.clone())).collect();
        };
        let (mut parents, mut later) = (Vec::new(), self.renumberings.clone());
        for step in merged.steps.iter().rev() {
            parents.push((
                step.taken.clone(),
                [vec![Rc::new(step.taken_turns.clone())], later.clone()].concat(),
            ));
            later.insert(0, Rc::new(step.own_turns.clone()));
        }
        parents.extend(merged.own.clone().map(|own| (own, later)));
        parents
    }
}

/// Every piece of the records, the oldest first. `lineage` has the latest first.
pub fn pieces(lineage: &[Ancestor]) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    for Ancestor { manifest, renumberings } in lineage.iter().rev() {
        for number in 0..manifest.record_pieces {
            let merges =
                manifest.merged.iter().flat_map(|merged| &merged.steps).filter(|step| step.at_piece > number);
            let renumberings =
                merges.map(|step| &step.own_turns).chain(renumberings.iter().map(Rc::as_ref)).collect();
            pieces.push(Piece { manifest, number, renumberings });
        }
    }
    pieces
}

impl Store {
    /// These handoffs and those that they grew from, the latest first, and no more than `limit`.
    pub async fn lineage(&self, ids: &[HandoffId], limit: usize) -> Result<Vec<Ancestor>> {
        let mut manifests = Vec::new();
        for id in ids {
            manifests.extend(self.manifest_or_remains(id).await?);
        }
        self.lineage_of(manifests, limit).await
    }

    /// As `lineage`, from manifests that need not be in the store yet.
    pub async fn lineage_of(&self, manifests: Vec<Manifest>, limit: usize) -> Result<Vec<Ancestor>> {
        // A recording has no manifest in the store by which its folder could be found.
        manifests.iter().for_each(|manifest| self.home_of(&manifest.id).remember_home(&manifest.id));
        let mut seen: BTreeSet<HandoffId> = BTreeSet::new();
        let unseen = manifests.into_iter().filter(|manifest| seen.insert(manifest.id.clone()));
        let (mut frontier, mut lineage): (Vec<Ancestor>, _) = (unseen.map(Into::into).collect(), Vec::new());
        while lineage.len() < limit
            && let Some(latest) = (0..frontier.len()).max_by_key(|at| frontier[*at].manifest.at_ms)
        {
            let ancestor = frontier.remove(latest);
            for (id, renumberings) in ancestor.parents() {
                if seen.insert(id.clone()) {
                    let manifest = self.manifest_or_remains(&id).await?;
                    frontier.extend(manifest.map(|manifest| Ancestor { manifest, renumberings }));
                }
            }
            lineage.push(ancestor);
        }
        Ok(lineage)
    }

    pub async fn read_piece(&self, piece: &Piece<'_>) -> Result<Option<Vec<u8>>> {
        self.read(&self.record_key(&piece.manifest.id, piece.number)).await
    }
}
