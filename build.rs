//! Compiles the relay into a small program of its own, which the main one embeds and hands to agents.
//!
//! A second Cargo target would not do: `cargo run` builds only one, and a rebuild would replace it under a running office.

use std::{env, path::PathBuf, process::Command};

const SOURCE: &str = "src/net/relay.rs";

fn main() {
    // `include_dir!` does not tell Cargo what it reads.
    for input in [SOURCE, "assets", "hive", "providers"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"));
    let out = PathBuf::from(variable("OUT_DIR"));
    let source = PathBuf::from(variable("CARGO_MANIFEST_DIR")).join(SOURCE);
    let main = format!("#[path = {source:?}] mod relay; fn main() -> std::process::ExitCode {{ relay::main() }}");
    std::fs::write(out.join("relay_main.rs"), main).expect("OUT_DIR is writable");

    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["--edition=2024", "--target", &variable("TARGET"), "-Adead_code"]);
    rustc.args(["-Copt-level=s", "-Clto", "-Cpanic=abort", "-Cstrip=symbols"]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    let status = rustc.arg(out.join("relay_main.rs")).arg("-o").arg(out.join("relay")).status();
    assert!(status.is_ok_and(|status| status.success()), "the relay did not compile");

    // Bevy's table of relocations is 9 MB, and every start would read all of it.
    if variable("HOST") == variable("TARGET") && glibc().is_some_and(|version| version >= vec![2, 36]) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc() -> Option<Vec<u32>> {
    let printed = String::from_utf8(Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout).ok()?;
    printed.trim().strip_prefix("glibc ")?.split('.').map(|number| number.parse().ok()).collect()
}
