use anyhow::{Context, Result};

fn load() -> Result<String> {
    std::fs::read_to_string("shop.toml").context("cannot read shop.toml")
}

fn main() -> Result<()> {
    load().context("cannot start")?;
    Ok(())
}
