// Every option of both programs. One with no visibility of its own is in both.

include "llvm/Option/OptParser.td"

def LinkerOnly : OptionVisibility;
def CompilerOnly : OptionVisibility;

class Switch<string name, string help> : Flag<["--", "-"], name>, HelpText<help>;

// --name=VALUE and --name VALUE.
multiclass Valued<string name, string value, string help> {
  def NAME : Joined<["--", "-"], name # "=">, MetaVarName<value>, HelpText<help>;
  def NAME # _separate : Separate<["--", "-"], name>, Alias<!cast<Joined>(NAME)>;
}

class Section<string title> : OptionGroup<title>, HelpText<title>;
def Compiling : Section<"Compiling">;
def Inputs : Section<"Inputs and symbols">;
def Gpu : Section<"GPU">;
def Output : Section<"Output">;
def Code : Section<"Code generation">;
def Meaning : Section<"Changing what a program means">;
def Messages : Section<"Messages and inspection">;

let Group = Inputs in {
def L : JoinedOrSeparate<["-"], "L">, MetaVarName<"<dir>">,
  HelpText<"Search <dir> for -l">;
def l : JoinedOrSeparate<["-"], "l">, MetaVarName<"<name>">,
  HelpText<"Link lib<name>.a, .rlib or .bc">;
def whole_archive : Switch<"whole-archive",
  "Treat the members of the archives that follow as named objects">;
def no_whole_archive : Switch<"no-whole-archive", "End --whole-archive">;
defm export_symbol : Valued<"export-symbol", "<symbol>",
  "Keep <symbol>, visible to the host">;
def allow_undefined : Switch<"allow-undefined",
  "Leave undefined symbols to nvlink">;
defm math : Valued<"math", "libdevice|builtins",
  "Pin where math functions come from">;
defm cuda_path : Valued<"cuda-path", "<dir>", "Use the CUDA toolkit in <dir>">;
}

let Group = Gpu in {
defm target : Valued<"target", "<triple>", "Must be nvptx64-nvidia-cuda">;
defm target_cpu : Valued<"target-cpu", "<gpu>",
  "The GPU, such as sm_90; ptxcc also takes a list, and native">;
defm target_feature : Valued<"target-feature", "<list>",
  "Features, such as +ptx80">;
defm max_ptx_version : Valued<"max-ptx-version", "<x.y>",
  "Fail if the module needs a later PTX version">;
def allow_cpu_mismatch : Switch<"allow-cpu-mismatch",
  "Accept modules built for an older GPU">;
}

let Group = Output in {
def o : JoinedOrSeparate<["-"], "o">, MetaVarName<"<file>">,
  HelpText<"Write to <file>; - is standard output">;
def output_eq : Joined<["--"], "output=">, Alias<o>;
def output : Separate<["--"], "output">, Alias<o>;
defm emit : Valued<"emit", "<kind>",
  "ptx, cubin, fatbin, manifest, llvm-ir or llvm-bc (default: by suffix, else ptx)">;
defm manifest : Valued<"manifest", "<file>", "Also write the JSON manifest">;
defm header : Valued<"header", "<file>", "Also write a C header with the kernels' parameters">;
defm launchers : Valued<"launchers", "<file>", "Also write launchers in Rust, for ptxforge-build">;
defm Xptxas : Valued<"Xptxas", "<args>", "Pass comma-separated <args> to ptxas">;
def MD : Flag<["-"], "MD">,
  HelpText<"Also write a dependency file, named as the output but ending in .d">;
def MF : JoinedOrSeparate<["-"], "MF">, MetaVarName<"<file>">,
  HelpText<"Write the dependency file to <file>">;
def MT : JoinedOrSeparate<["-"], "MT">, MetaVarName<"<target>">,
  HelpText<"Name a target of the dependency file, as Make spells it">;
def MQ : JoinedOrSeparate<["-"], "MQ">, MetaVarName<"<path>">,
  HelpText<"The same, but quote <path> for Make">;
}

let Group = Code in {
def O : Joined<["-"], "O">, MetaVarName<"<level>">,
  HelpText<"0, 1, 2, 3, s or z (default: 0 in ptxld, 3 in ptxcc)">;
def debug : Switch<"debug", "Keep the debug info that rustc made; in ptxcc the default">;
def strip_debug : Switch<"strip-debug", "Drop all debug info">;
def lto : Switch<"lto", "No effect: every link is of the whole program">;
defm launch_bounds : Valued<"launch-bounds", "[<kernel>=]<threads>[,<blocks>]",
  "Most threads in a block, and fewest blocks on a multiprocessor">;
defm max_registers : Valued<"max-registers", "[<kernel>=]<n>",
  "Most registers for a thread">;
defm threads : Valued<"threads", "<n>", "Use <n> threads (default: all cores)">;
defm cache_dir : Valued<"cache-dir", "<dir>",
  "Keep in <dir> what a later run can use again; ptxcc has a default">;
def no_link_cache : Switch<"no-link-cache",
  "Neither use nor keep the parts of earlier links">;
}

let Group = Meaning in {
defm fp_contract : Valued<"fp-contract", "fast|off",
  "Fuse multiplications and additions (default: off)">;
def ftz : Switch<"ftz", "Flush float subnormals to zero">;
def replace_libm : Switch<"replace-libm",
  "Use the link's math library for the inexact functions of Rust's libm crate">;
def fast_math : Switch<"fast-math",
  "Approximate float division, roots and math; implies --ftz, --fp-contract=fast and --replace-libm">;
def restrict : Switch<"restrict",
  "Assume that the pointers of a kernel's parameters do not alias">;
defm atomic_scope : Valued<"atomic-scope", "device|system",
  "The widest scope that an atomic gets (default: system)">;
}

let Group = Messages in {
def help : Switch<"help", "Print this">;
def h : Flag<["-"], "h">, Alias<help>;
def version : Switch<"version", "Print the version">;
def V : Flag<["-"], "V">, Alias<version>;
defm print : Valued<"print", "<what>",
  "Print target-cpus or passes; in ptxcc also sysroot, crate-path, host-path, host-library or rustflags">;
def verbose : Flag<["--"], "verbose">,
  HelpText<"Show commands, and what decides the GPU and PTX version; also -v">;
def v : Flag<["-"], "v">, Alias<verbose>;
def W : Joined<["-"], "W">, MetaVarName<"<warning>">,
  HelpText<"[no-]divergent-barrier, [no-]duplicated-barrier, [no-]serialized-wgmma, [no-]stack-size, error; in ptxcc also Clang's">;
defm color : Valued<"color", "auto|always|never", "When to colour messages">;
defm error_limit : Valued<"error-limit", "<n>",
  "Print at most <n> errors; 0 for all (default: 20)">;
def report : Switch<"report", "Print what each kernel uses; needs ptxas">;
defm why_live : Valued<"why-live", "<symbol>",
  "Print what keeps <symbol>, which may be a glob, in the link">;
def verify_memory_model : Switch<"verify-memory-model",
  "Fail if the PTX weakens an atomic, a fence or a barrier">;
def verify_each : Switch<"verify-each", "Verify the IR after every pass">;
defm disable_pass : Valued<"disable-pass", "<list>",
  "Do not run these passes; --print=passes lists them">;
defm opt_bisect_limit : Valued<"opt-bisect-limit", "<n>",
  "Make only the first <n> runs of optional passes, and number all">;
def save_temps : Switch<"save-temps",
  "Write the IR of each stage beside the output">;
def time_trace : Flag<["--"], "time-trace">,
  HelpText<"Write a Chrome trace to <output>.time-trace">;
def time_trace_eq : Joined<["--"], "time-trace=">, MetaVarName<"<file>">,
  HelpText<"Write a Chrome trace to <file>">;
let Visibility = [LinkerOnly] in
defm reproduce : Valued<"reproduce", "<file.tar>",
  "Pack the inputs and the command, to replay elsewhere">;
}

let Group = Compiling, Visibility = [CompilerOnly] in {
def c : Flag<["-"], "c">, HelpText<"Compile each source to bitcode; do not link">;
def x : JoinedOrSeparate<["-"], "x">, MetaVarName<"<language>">,
  HelpText<"The language of the files that follow: cu, c, c++, rust or none">;
def g : Flag<["-"], "g">,
  HelpText<"Debug info: in full at -O0, lines alone when optimizing">;
def lineinfo : Switch<"lineinfo", "Line info alone">;
def I : JoinedOrSeparate<["-"], "I">, MetaVarName<"<dir>">,
  HelpText<"Search <dir> for headers">;
def isystem : JoinedOrSeparate<["-"], "isystem">, MetaVarName<"<dir>">,
  HelpText<"Search <dir> for system headers">;
def force_include : Separate<["-"], "include">, MetaVarName<"<file>">,
  HelpText<"Include <file> first">;
def D : JoinedOrSeparate<["-"], "D">, MetaVarName<"<macro>[=<value>]">,
  HelpText<"Define a macro">;
def U : JoinedOrSeparate<["-"], "U">, MetaVarName<"<macro>">,
  HelpText<"Undefine a macro">;
def std : Joined<["-", "--"], "std=">, MetaVarName<"<standard>">,
  HelpText<"The C or C++ standard">;
def w : Flag<["-"], "w">, HelpText<"Silence Clang's warnings">;
def Xclang : Separate<["-"], "Xclang">, MetaVarName<"<arg>">,
  HelpText<"Pass <arg> to Clang's front end">;
def Xrustc : Separate<["-"], "Xrustc">, MetaVarName<"<arg>">,
  HelpText<"Pass <arg> to rustc">;
def test : Switch<"test", "Make a program of the #[test]s of a .rs file, for ptxrun">;
defm edition : Valued<"edition", "<year>", "The edition of .rs files (default: 2024)">;
defm features : Valued<"features", "<list>", "Turn on features of a Cargo.toml">;
defm package : Valued<"package", "<name>", "Build this package of a Cargo.toml's workspace">;
def p : Separate<["-"], "p">, Alias<package>;
def all_features : Switch<"all-features", "Turn on all features of a Cargo.toml">;
def no_default_features : Switch<"no-default-features",
  "Turn off the default features of a Cargo.toml">;
def dry_run : Flag<["-"], "###">, HelpText<"Print the steps; run none">;
def arch : Joined<["-", "--"], "arch=">, Alias<target_cpu>, MetaVarName<"<gpu>">,
  HelpText<"The same as --target-cpu">;
def arch_separate : Separate<["-", "--"], "arch">, Alias<target_cpu>;
}

// nvcc's options, which --help leaves out. Those that are no alias are replaced
// in NvccOptions.cpp.

def NoEffect : OptionGroup<"nvcc's options with no effect">;

class NvccFlag<string name> : Flag<["--", "-"], name>;
class NvccAlias<string name, Option ours, list<string> values = []>
    : NvccFlag<name>, Alias<ours>, AliasArgs<values>;

multiclass NvccValued<string name> {
  def NAME : Joined<["--", "-"], name # "=">;
  let Group = ? in
  def NAME # _separate : Separate<["--", "-"], name>, Alias<!cast<Joined>(NAME)>;
}

multiclass NvccValuedAlias<string name, Option ours> {
  def NAME : Joined<["--", "-"], name # "=">, Alias<ours>;
  def NAME # _separate : Separate<["--", "-"], name>, Alias<ours>;
}

let Visibility = [CompilerOnly] in {
def : NvccAlias<"use_fast_math", fast_math>;
def : NvccAlias<"generate-line-info", lineinfo>;
foreach kind = ["ptx", "cubin", "fatbin"] in
  def : NvccAlias<kind, emit, [kind]>;
foreach name = ["compile", "dc", "device-c"] in
  def : NvccAlias<name, c>;
foreach name = ["res-usage", "resource-usage"] in
  def : NvccAlias<name, report>;
def : NvccAlias<"keep", save_temps>;
def : NvccAlias<"disable-warnings", w>;
def : NvccAlias<"dryrun", dry_run>;
foreach name = ["extended-lambda", "expt-extended-lambda"] in
  def : NvccAlias<name, D, ["__CUDACC_EXTENDED_LAMBDA__"]>;
def : NvccAlias<"expt-relaxed-constexpr", D, ["__CUDACC_RELAXED_CONSTEXPR__"]>;
def : Separate<["--", "-"], "std">, Alias<std>;
defm nvcc_t : NvccValuedAlias<"t", threads>;
defm nvcc_maxrregcount : NvccValuedAlias<"maxrregcount", max_registers>;
defm nvcc_architecture : NvccValuedAlias<"gpu-architecture", target_cpu>;
defm nvcc_ptxas : NvccValuedAlias<"ptxas-options", Xptxas>;
defm nvcc_output : NvccValuedAlias<"output-file", o>;
defm nvcc_include_path : NvccValuedAlias<"include-path", I>;
defm nvcc_define : NvccValuedAlias<"define-macro", D>;
defm nvcc_undefine : NvccValuedAlias<"undefine-macro", U>;
defm nvcc_pre_include : NvccValuedAlias<"pre-include", force_include>;
defm nvcc_system_include : NvccValuedAlias<"system-include", isystem>;
defm nvcc_optimize : NvccValuedAlias<"optimize", O>;

def device_debug : Flag<["-"], "G">;
def : NvccAlias<"device-debug", device_debug>;
def ftz_eq : Joined<["--", "-"], "ftz=">;
def forward_unknown : NvccFlag<"forward-unknown-to-host-compiler">;
defm fmad : NvccValued<"fmad">;
defm gencode : NvccValued<"gencode">;
defm nvcc_generate_code : NvccValuedAlias<"generate-code", gencode>;
defm gpu_code : NvccValued<"gpu-code">;
defm nvcc_code : NvccValuedAlias<"code", gpu_code>;
defm Xcompiler : NvccValued<"Xcompiler">;
defm nvcc_compiler_options : NvccValuedAlias<"compiler-options", Xcompiler>;

let Group = NoEffect in {
defm prec_div : NvccValued<"prec-div">;
defm prec_sqrt : NvccValued<"prec-sqrt">;
foreach name = ["allow-unsupported-compiler", "display-error-number",
                "extra-device-vectorization", "fPIC", "m64", "pg", "src-in-ptx",
                "Wno-deprecated-gpu-targets"] in
  def : NvccFlag<name>;
foreach name = ["ccbin", "compiler-bindir", "compress-mode", "cudart",
                "default-stream", "diag-suppress", "dopt", "keep-dir", "machine",
                "rdc", "relocatable-device-code", "split-compile",
                "static-global-template-stub", "Xcudafe", "Xfatbin", "Xlinker",
                "Xnvlink"] in
  defm nvcc_ # !subst("-", "_", name) : NvccValued<name>;
}
}
