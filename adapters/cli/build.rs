//! Chooses the folder of packages that `baton install` carries. `cargo xtask dist` names one; any other build carries none.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=BATON_PACKAGES");
    let folder = match env::var("BATON_PACKAGES") {
        Ok(folder) => {
            println!("cargo::rerun-if-changed={folder}");
            folder
        }
        Err(_) => env::var("OUT_DIR").expect("cargo sets it, to a folder that stays empty"),
    };
    println!("cargo::rustc-env=BATON_PACKAGES={folder}");
}
