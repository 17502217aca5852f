//! Shows what a component is, and that it can reach nothing outside itself.

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use std::path::Path;
use wasmparser::{Parser, Payload, Validator};

const INTERFACE: &str = "baton:handoff/policy@";

#[derive(Default)]
struct Boundary<'a> {
    imports: Vec<&'a str>,
    exports: Vec<&'a str>,
}

pub fn run(file: &Path) -> Result<()> {
    let name = file.display();
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {name}"))?;
    ensure!(Parser::is_component(&bytes), "{name} is not a WebAssembly component");
    Validator::new().validate_all(&bytes).with_context(|| format!("{name} is damaged"))?;

    let Boundary { imports, exports } = boundary(&bytes)?;
    let interface = exports.into_iter().find(|export| export.starts_with(INTERFACE));
    println!("sha256     {}", sha256(&bytes));
    println!("size       {} bytes", bytes.len());
    println!("interface  {}", interface.unwrap_or("none"));
    println!("imports    {}", if imports.is_empty() { "none".into() } else { imports.join(", ") });
    ensure!(imports.is_empty(), "{name} has imports, so it could reach outside its sandbox");
    ensure!(interface.is_some(), "{name} does not export Baton's interface");
    Ok(())
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Leaves out nested modules and components, whose imports are met from inside.
fn boundary(bytes: &[u8]) -> Result<Boundary<'_>> {
    let mut boundary = Boundary::default();
    let mut depth = 0;
    for payload in Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(imports) if depth == 1 => {
                for import in imports {
                    boundary.imports.push(import?.name.name);
                }
            }
            Payload::ComponentExportSection(exports) if depth == 1 => {
                for export in exports {
                    boundary.exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    Ok(boundary)
}
