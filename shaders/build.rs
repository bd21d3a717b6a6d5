//! Lists the files of `wgsl/lib` and `wgsl/passes`, so that a new shader needs no registration.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=wgsl");
    let out = env::var_os("OUT_DIR").expect("cargo sets it");
    for folder in ["lib", "passes"] {
        let mut names = Vec::new();
        for entry in fs::read_dir(Path::new("wgsl").join(folder))? {
            names.extend(entry?.file_name().to_string_lossy().strip_suffix(".wgsl").map(str::to_owned));
        }
        names.sort();
        let embed = |name| {
            format!(
                r#"("{name}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/wgsl/{folder}/{name}.wgsl"))),"#
            )
        };
        let list = format!("&[{}]", names.iter().map(embed).collect::<String>());
        fs::write(Path::new(&out).join(format!("{folder}.rs")), list)?;
    }
    Ok(())
}
