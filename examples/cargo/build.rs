use std::{env, process::Command};

fn main() {
    let folder = env::var("OUT_DIR").unwrap();
    let library = if env::var("TARGET").unwrap().contains("windows") { "scale.lib" } else { "libscale.a" };
    let mut cukiln = Command::new("cukiln");
    cukiln.args(["kernels", "scale.cu", "--arch=75,90", "-o", &format!("{folder}/{library}")]);
    assert!(cukiln.status().expect("cukiln is not on PATH").success());
    println!("cargo:rustc-link-search={folder}\ncargo:rustc-link-lib=static=scale");
    println!("cargo:rerun-if-changed=scale.cu\ncargo:rerun-if-changed=factor.h");
}
