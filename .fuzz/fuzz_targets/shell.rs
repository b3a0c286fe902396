//! Any text gets a verdict, and a deletion on a line before it is never let through. Nothing is run.

#![no_main]

use std::{path::Path, sync::LazyLock};

use hivefloor::guard::{Call, Policy, Situation, Verdict, judge};

static POLICY: LazyLock<Policy> = LazyLock::new(Policy::default);

libfuzzer_sys::fuzz_target!(|script: &str| {
    let situation = Situation {
        workplace: Path::new("/home/me/app"),
        cwd: Path::new("/home/me/app"),
        role: None,
        checkout: None,
        office: &[],
        own: &[],
        standing: &[],
        variable: &|_| None,
        resolve: &Path::to_path_buf,
        is_file: &|_| false,
        is_dir: &|_| false,
    };
    assert_ne!(judge(Call::Shell(&format!("rm -rf src;\n{script}")), &POLICY, &situation).verdict, Verdict::Allow);
});
