//! `baton browse`

pub fn run(_json: bool) -> anyhow::Result<bool> {
    anyhow::bail!("`browse` is not built yet")
}
