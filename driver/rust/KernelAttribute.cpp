// A procedural macro is a library for the host, and so needs a linker that
// nothing else of ptxcc does. So the device crate is built without it, and a
// second crate of the same name exports both.

#include "driver/rust/KernelAttribute.h"
#include "support/Files.h"
#include "target/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptxforge {

static constexpr const char *MacrosFile = "libptxforge_macros.so";
static constexpr const char *BothFile = "libptxforge-kernel.rlib";

static Error buildAttribute(const RustToolchain &Rust,
                            const std::string &Folder) {
  Expected<std::string> Source = findResource("rust");
  if (!Source)
    return Source.takeError();
  Command Both = Rust.rustc(Rust.sysroot());
  Command Macros{.Args = {Both.Args.front()}};
  for (Command *Cmd : {&Both, &Macros})
    append_values(Cmd->Args, "--edition=2024", "--cap-lints=allow",
                  "--remap-path-prefix=" + *Source + "=",
                  "--out-dir=" + Folder);

  append_values(Macros.Args, joinPath(*Source, "ptxforge/macros/src/lib.rs"),
                "--crate-name=ptxforge_macros", "--crate-type=proc-macro",
                "--extern=proc_macro", "-Cstrip=debuginfo");
  if (Error E = Rust.compile(Macros, "the attribute #[kernel] for the host")
                    .takeError())
    return E;
  append_values(Both.Args, joinPath(*Source, "with_kernel.rs"),
                "--crate-name=ptxforge", "--crate-type=rlib",
                "-Cmetadata=kernel", "-Cextra-filename=-kernel",
                "--extern=ptxforge=" + Rust.deviceCrate(),
                "--extern=ptxforge_macros=" + joinPath(Folder, MacrosFile));
  return Rust.compile(Both, "the ptxforge crate").takeError();
}

Expected<std::vector<std::string>>
flagsForKernelAttribute(const RustToolchain &Rust, const Job &J) {
  CacheEntry Entry(J.TheCache.folder("kernel-" + Rust.versionField("release") +
                                         "-" + J.TheTarget.gpu().Name,
                                     {Rust.keyOfSupport()}));
  if (Error E = Rust.ensure(Entry, {MacrosFile, BothFile},
                            [&](const std::string &Folder) {
                              return buildAttribute(Rust, Folder);
                            }))
    return E;
  return std::vector<std::string>{
      "--extern=ptxforge=" + Entry.file(BothFile),
      "-Ldependency=" + Entry.path(),
      "-Ldependency=" + sys::path::parent_path(Rust.deviceCrate()).str()};
}

bool namesKernelAttribute(StringRef Source) {
  return any_of(drop_begin(split(Source, "#[")), [](StringRef Rest) {
    Rest.consume_front("ptxforge::");
    return Rest.starts_with("kernel]") || Rest.starts_with("kernel(");
  });
}

bool missesKernelAttribute(StringRef Errors) {
  return Errors.contains("`kernel`");
}

} // namespace ptxforge
