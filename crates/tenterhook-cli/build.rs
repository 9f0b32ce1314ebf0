//! Has the linker put the functions that `hook` runs side by side. Spread over the whole program, loading their
//! pages takes longer than running them.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=hot-functions.ld");
    // Only in the static build, and only with the default linker: not every other one reads such a script.
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let has_other_linker = var("RUSTC_LINKER").is_ok() || flags.contains("fuse-ld") || flags.contains("linker");
    if var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") && flags.contains("+crt-static") && !has_other_linker {
        let folder = var("CARGO_MANIFEST_DIR").unwrap_or_default();
        println!("cargo::rustc-link-arg-bins=-T{folder}/hot-functions.ld");
    }
}
