//! Builds GPU kernels from `build.rs`, and launchers for them, which
//! `ptxforge_launch::kernels!()` includes.
//!
//! ```no_run
//! // The kernels are this package's library.
//! ptxforge_build::kernels(".");
//!
//! // Or any sources that ptxcc takes.
//! ptxforge_build::Build::new("gpu/sum.rs")
//!     .source("gpu/block_sum.cu")
//!     .gpu("sm_90")
//!     .name("sums")
//!     .compile();
//! ```
//!
//! | variable | |
//! | --- | --- |
//! | `PTXCC` | the compiler; by default the one installed with this crate, else that on `PATH` |
//! | `PTXFORGE_GPU` | the GPU, whatever the script says; several with commas between them |
//! | `PTXFORGE_FLAGS` | further arguments for ptxcc, with spaces between them |

#![warn(missing_docs)]

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Builds the kernels of one source, or of a package's folder, as `kernels`.
pub fn kernels(source: impl AsRef<Path>) {
    Build::new(source).compile();
}

/// The settings of one module of kernels.
#[derive(Clone, Debug)]
#[must_use = "nothing is built before `compile`"]
pub struct Build {
    name: String,
    sources: Vec<PathBuf>,
    gpus: Vec<String>,
    args: Vec<OsString>,
}

impl Build {
    /// Starts with one [source](Self::source).
    pub fn new(source: impl AsRef<Path>) -> Self {
        Self {
            name: "kernels".into(),
            sources: Vec::new(),
            gpus: Vec::new(),
            args: Vec::new(),
        }
        .source(source)
    }

    /// Adds a file that ptxcc takes, or the folder of a package. This package's
    /// own library is built with the features that the host's build has.
    pub fn source(mut self, source: impl AsRef<Path>) -> Self {
        let source = source.as_ref();
        self.sources.push(if source.is_dir() {
            source.join("Cargo.toml")
        } else {
            source.into()
        });
        self
    }

    /// The name to give `ptxforge_launch::kernels!`, in place of `kernels`.
    pub fn name(mut self, name: &str) -> Self {
        self.name = name.into();
        self
    }

    /// Adds a GPU, such as `sm_90`. Code for one is PTX, which later GPUs run too;
    /// several make a fatbin, which takes the CUDA toolkit. The default is the GPU of
    /// this machine, and without one ptxcc's default.
    pub fn gpu(mut self, gpu: &str) -> Self {
        self.gpus.push(gpu.into());
        self
    }

    /// Adds an argument for ptxcc, such as `--fast-math` or `-lineinfo`.
    pub fn arg(mut self, arg: impl Into<OsString>) -> Self {
        self.args.push(arg.into());
        self
    }

    /// Runs ptxcc, shows its warnings, and has cargo watch all that it read.
    ///
    /// If it fails, so does the code that includes the launchers. The script goes on, since
    /// the host's build of the kernels may have the same error, and an editor shows only that
    /// one in its place.
    ///
    /// # Panics
    ///
    /// Outside a build script.
    pub fn compile(&self) {
        // ptxcc has cargo build this very package, which runs the script again.
        if env::var("CARGO_CFG_TARGET_ARCH").as_deref() == Ok("nvptx64") {
            // A script that watches nothing is taken to depend on every file.
            watched("PTXFORGE_GPU");
            return;
        }
        let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
        let name = &self.name;
        assert!(
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'),
            "{name:?} cannot be the name of a module"
        );
        let write = |suffix, text: String| {
            fs::write(out.join(format!("{name}.{suffix}")), text).expect("OUT_DIR can be written");
        };
        let text = self.build(&out).unwrap_or_else(|cause| {
            println!("cargo::warning=the kernels could not be built for the GPU");
            // What was read is not known, and a missing file counts as changed.
            println!("cargo::rerun-if-changed={}", out.join("missing").display());
            let message = format!("the kernels could not be built\n{cause}");
            write("errors", message);
            format!("compile_error!(include_str!(\"{name}.errors\"));\n")
        });
        write("rs", text);
    }

    /// Gives the text of the module.
    fn build(&self, out: &Path) -> Result<String, String> {
        let name = &self.name;
        let file = |suffix: &str| out.join(format!("{name}.{suffix}"));
        let gpus = self.chosen_gpus();
        let image = if gpus.contains(',') { "fatbin" } else { "ptx" };

        let mut command = ptxcc();
        command.args(self.sources.iter().map(|path| Path::new(".").join(path)));
        if !gpus.is_empty() {
            command.arg(format!("--target-cpu={gpus}"));
        }
        if let [source] = &self.sources[..]
            && source.canonicalize().ok() == Path::new("Cargo.toml").canonicalize().ok()
        {
            let features = env::var("CARGO_CFG_FEATURE").unwrap_or_default();
            command.args(["--no-default-features", &format!("--features={features}")]);
        }
        for (option, suffix) in [("-o", image), ("--launchers", "launchers.rs"), ("-MF", "d")] {
            command.arg(option).arg(file(suffix));
        }
        command.args(&self.args);
        command.args(
            watched("PTXFORGE_FLAGS")
                .unwrap_or_default()
                .split_whitespace(),
        );
        for line in run(&mut command)?.1.lines().filter(|line| !line.is_empty()) {
            println!("cargo::warning={line}");
        }

        let library = PathBuf::from(
            run(ptxcc().arg("--print=host-library"))?
                .0
                .trim_end_matches('\n'),
        );
        let failed = |error| format!("cannot use {}: {error}", out.display());
        watch_files(&fs::read_to_string(file("d")).map_err(failed)?);
        // ptxcc lies beside the library, and is installed with it.
        for path in [library.with_file_name("../bin/ptxcc"), library.clone()] {
            println!("cargo::rerun-if-changed={}", path.display());
        }
        fs::copy(library, out.join("libptxforge_host.so")).map_err(failed)?;
        Ok(module(name, image))
    }

    fn chosen_gpus(&self) -> String {
        let gpus = watched("PTXFORGE_GPU").unwrap_or_else(|| self.gpus.join(","));
        // ptxcc refuses `native` on a machine without a GPU.
        if gpus.is_empty()
            && run(ptxcc().args(["--target-cpu=native", "--print=host-library"])).is_ok()
        {
            return "native".into();
        }
        gpus
    }
}

/// What `ptxforge_launch::kernels!` includes.
fn module(name: &str, image: &str) -> String {
    format!(
        r#"include!("{name}.launchers.rs");

/// The module, for the driver.
pub const IMAGE: &[u8] = include_bytes!("{name}.{image}");

/// Loads the kernels into `context`.
///
/// # Errors
///
/// If the driver refuses them, as it does when they were built for a later GPU.
#[allow(unsafe_code)]
pub fn load(
    context: &::std::sync::Arc<::ptxforge_launch::CudaContext>,
) -> ::ptxforge_launch::Result<Kernels> {{
    let host = include_bytes!("libptxforge_host.so");
    // SAFETY: one ptxcc has supplied all three.
    let module = unsafe {{ ::ptxforge_launch::Module::load(context, IMAGE, KERNELS, host) }}?;
    Ok(Kernels {{ module }})
}}
"#
    )
}

fn watched(variable: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={variable}");
    env::var(variable).ok().filter(|value| !value.is_empty())
}

fn ptxcc() -> Command {
    // An editor's PATH often lacks it.
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../../bin/ptxcc");
    let mut command = Command::new(match watched("PTXCC") {
        Some(program) => program.into(),
        None if installed.exists() => installed,
        None => "ptxcc".into(),
    });
    // These are for the host's build; under clippy, they would lint the kernels twice.
    for variable in ["RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS"] {
        command.env_remove(variable);
    }
    command
}

/// Gives the standard output and the messages; on failure, only those.
fn run(command: &mut Command) -> Result<(String, String), String> {
    let done = command.output().map_err(|error| {
        let program = command.get_program().display();
        format!(
            "cannot run {program}: {error}\nput ptxcc on PATH, or name it in the variable PTXCC"
        )
    })?;
    let errors = String::from_utf8_lossy(&done.stderr);
    let lines: Vec<_> = errors
        .lines()
        .filter(|line| !tells_progress(line))
        .collect();
    match done.status.code() {
        Some(0) => Ok((
            String::from_utf8_lossy(&done.stdout).into(),
            lines.join("\n"),
        )),
        Some(1) => Err(lines.join("\n")),
        _ => Err(format!("{errors}ptxcc ended with {}", done.status)),
    }
}

/// cargo aligns the words of such lines to one column.
fn tells_progress(line: &str) -> bool {
    line.starts_with("ptxcc: building ")
        || line.split_at_checked(12).is_some_and(|(word, rest)| {
            let word = word.trim_start();
            word.starts_with(char::is_uppercase)
                && word.chars().all(char::is_alphabetic)
                && rest.starts_with(' ')
        })
}

/// After its first rule, a dependency file has a line `PATH:` for each file.
fn watch_files(rules: &str) {
    for word in rules
        .lines()
        .skip(1)
        .filter_map(|line| line.strip_suffix(':'))
    {
        let path = unquote(word);
        // cargo would watch all below a folder, which may hold its own products.
        if Path::new(&path).is_file() {
            println!("cargo::rerun-if-changed={path}");
        }
    }
}

/// Make doubles the backslashes before a special sign and adds one; twice for `;`.
fn unquote(word: &str) -> String {
    let mut path = String::new();
    for sign in word.replace("$$", "$").chars() {
        let backslashes = path.len() - path.trim_end_matches('\\').len();
        let kept = match sign {
            ';' => backslashes / 4,
            ' ' | '#' | ':' | '|' => backslashes / 2,
            _ => backslashes,
        };
        path.truncate(path.len() - backslashes + kept);
        path.push(sign);
    }
    path
}
