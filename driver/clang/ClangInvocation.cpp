// Clang's driver is asked for what it knows best, the host's include folders.
// It is kept away from the CUDA toolkit, from which it would take the PTX
// version, and libdevice.

#include "driver/clang/ClangInvocation.h"
#include "driver/clang/ClangOptions.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "target/Target.h"
#include "target/backend/Compat.h"
#include "target/toolkit/Toolkit.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace ptxforge {

static std::shared_ptr<clang::CompilerInvocation>
runDriver(ArrayRef<std::string> Args, raw_ostream &Messages) {
  std::string Program = sys::fs::getMainExecutable("ptxcc", nullptr);
  SmallVector<const char *> Argv = {Program.c_str(), "--no-default-config",
                                    "-Qunused-arguments"};
  for (const std::string &Arg : Args)
    Argv.push_back(Arg.c_str());
  clang::DiagnosticOptions Options;
  setShowColors(Options, Messages.colors_enabled());
  Options.Warnings = {"no-unknown-cuda-version"};
  clang::TextDiagnosticPrinter Printer(Messages, Options);
  Printer.setPrefix("ptxcc");
  clang::CreateInvocationOptions How;
  How.Diags = clang::CompilerInstance::createDiagnostics(
      *vfs::getRealFileSystem(), Options, &Printer, /*ShouldOwnClient=*/false);
  auto Invocation = clang::createInvocation(Argv, How);
  if (Invocation)
    Invocation->getCodeGenOpts().Argv0 = nullptr; // It points into Program.
  return Printer.getNumErrors() ? nullptr : std::move(Invocation);
}

/// nvcc's host compiler has headers of its own, such as omp.h. Clang's driver
/// names their folder only on its way to GCC's C++ library.
static void addHeadersOfGcc(clang::HeaderSearchOptions &Search) {
  for (const clang::HeaderSearchOptions::Entry &Entry : Search.UserEntries) {
    auto [Gcc, Library] = StringRef(Entry.Path).split("/../");
    if (Gcc.contains("/gcc/") && Library.contains("/c++/"))
      return Search.AddPath(joinPath(Gcc, "include"), clang::frontend::After,
                            /*IsFramework=*/false, /*IgnoreSysRoot=*/true);
  }
}

/// Where the toolkit's headers are among the C library's, builds name that
/// folder with -isystem. It must still come after C++'s, which wrap it.
static void keepCLibraryLast(clang::HeaderSearchOptions &Search) {
  const auto All = Search.UserEntries;
  erase_if(Search.UserEntries, [&](const auto &Named) {
    return Named.Group == clang::frontend::System &&
           any_of(All, [&](const auto &Standard) {
             return Standard.Group == clang::frontend::ExternCSystem &&
                    sys::fs::equivalent(Standard.Path, Named.Path);
           });
  });
}

std::unique_ptr<clang::CompilerInstance> createClang(ArrayRef<std::string> Args,
                                                     raw_ostream &Messages) {
  std::shared_ptr<clang::CompilerInvocation> Invocation =
      runDriver(Args, Messages);
  if (!Invocation)
    return nullptr;
  if (Invocation->getLangOpts().CUDA) {
    keepCLibraryLast(Invocation->getHeaderSearchOpts());
    addHeadersOfGcc(Invocation->getHeaderSearchOpts());
  }
  auto Clang = std::make_unique<clang::CompilerInstance>(std::move(Invocation));
  setShowColors(Clang->getDiagnosticOpts(), Messages.colors_enabled());
  Clang->setVerboseOutputStream(Messages);
  Clang->createVirtualFileSystem();
  Clang->createDiagnostics(
      new clang::TextDiagnosticPrinter(Messages, Clang->getDiagnosticOpts()));
  return Clang;
}

/// Clang does not know families. It compiles for the GPU whose instructions
/// include the family's, and the linker refuses those that the family lacks.
static std::string nameForClang(const Gpu &G) {
  return G.isFamilySpecific() ? G.Name.drop_back().str() + "a" : G.Name.str();
}

/// The macros by which nvcc tells the instructions of an `a` or `f` GPU.
static void addGpuMacros(ClangArgs &Args, const Gpu &G) {
  std::string Number = utostr(G.number());
  std::string Everything = "__CUDA_ARCH_FEAT_SM" + Number + "_ALL";
  if (G.isArchSpecific())
    append_values(Args.Settings, "-D__CUDA_ARCH_SPECIFIC__=" + Number + "0",
                  "-D" + Everything);
  if (G.isFamilySpecific())
    append_values(Args.Settings, "-U__CUDA_ARCH_SPECIFIC__", "-U" + Everything);
  if (G.isArchSpecific() || G.isFamilySpecific())
    Args.Settings.push_back("-D__CUDA_ARCH_FAMILY_SPECIFIC__=" + Number + "0");
}

/// Where nvcc assumes less than C++ allows, or accepts more.
static void addNvccDialect(ClangArgs &Args) {
  append_values(Args.Settings, "-fno-strict-aliasing", "-fcheck-new",
                "-fno-strict-return",
                // See convertAsHardware.
                "-fno-strict-float-cast-overflow",
                // The lanes that a shuffle does not read often have no value.
                "-Xclang", "-no-enable-noundef-analysis");
  for (StringRef Warning :
       {"c++11-narrowing", "cuda-compat", "implicit-const-int-float-conversion",
        "missing-template-arg-list-after-template-kw", "non-pod-varargs",
        "pass-failed", "register", "reserved-user-defined-literal",
        "vla-cxx-extension"})
    Args.Rest.push_back("-Wno-" + Warning.str());
}

static void addCudaSettings(ClangArgs &Args, const std::string &OwnHeaders,
                            const Job &J) {
  append_values(
      Args.Settings, "--cuda-device-only", "-nocudainc", "-nocudalib",
      "--cuda-gpu-arch=" + nameForClang(J.TheTarget.gpu()), "-fuse-cuid=none",
      // Device code of several files is linked.
      "-Xclang", "-fgpu-rdc",
      // From this version on, a launch calls what today's headers declare.
      "-Xclang", "-target-sdk-version=12.0", "-Xclang",
      "-fcuda-allow-variadic-functions");
  addGpuMacros(Args, J.TheTarget.gpu());
  addNvccDialect(Args);
  if (J.C.Passes.FlushToZero)
    Args.Settings.emplace_back("-fgpu-flush-denormals-to-zero");
  if (J.C.Passes.FastMath)
    Args.Settings.emplace_back("-fgpu-approx-transcendentals");

  std::optional<std::string> Headers = Toolkit(J.C.CudaPath).findHeaders();
  Args.HasToolkit = Headers.has_value();
  Args.Prelude = joinPath(OwnHeaders, Headers ? "ptxforge_cuda.h"
                                              : "ptxforge_no_toolkit.h");
  if (!Headers)
    return;
  const std::string &Folder = Args.ToolkitHeaders = absolutePath(*Headers);
  // Debian has them among the C library's, which must come after C++'s.
  bool IsShared = sys::fs::exists(joinPath(Folder, "stdlib.h"));
  append_values(Args.Settings, "-isystem" + OwnHeaders,
                "-isystem" + joinPath(Folder, "cccl"),
                (IsShared ? "-idirafter" : "-isystem") + Folder,
                "-idirafter" + joinPath(OwnHeaders, "fallback"));
}

/// C and C++ are compiled for the GPU alone, but as in CUDA with the headers of
/// the host, which go by its macro to choose the widths of types.
static void addPlainSettings(ClangArgs &Args, const std::string &OwnHeaders,
                             const Job &J) {
  std::vector<std::string> ForHost = Args.Settings;
  append_values(ForHost, "-x" + Args.Language, "-");
  if (auto Host = runDriver(ForHost, nulls()))
    for (const auto &Entry : Host->getHeaderSearchOpts().UserEntries)
      Args.Settings.push_back("-idirafter" + Entry.Path);
  append_values(
      Args.Settings, "--target=" + TargetTriple.str(), "-nostdinc",
      "-isystem" + joinPath(OwnHeaders, "plain"),
      "-march=" + J.TheTarget.gpu().Name.str(), "-nogpulib",
      "-D__" + Triple(sys::getProcessTriple()).getArchName().str() + "__",
      "-fno-exceptions", "-fno-threadsafe-statics", "-fno-sized-deallocation");
  if (J.C.Passes.FlushToZero)
    append_values(Args.Settings, "-Xclang",
                  "-fdenormal-fp-math-f32=preserve-sign");
  Args.Prelude = joinPath(OwnHeaders, "ptxforge_c.h");
}

static void addUserOptions(ClangArgs &Args, const Job &J) {
  for (const std::string &Standard : J.ForClang.Standards)
    if (StringRef(Standard).contains("++") == (Args.Language != "c"))
      Args.Settings.push_back("-std=" + Standard);
  for (const std::string &Arg : J.ForClang.FrontEndArgs)
    append_values(Args.Settings, "-Xclang", Arg);
  Args.Macros = J.ForClang.Macros;
  append_range(Args.Rest, J.ForClang.SourceArgs);
}

Expected<ClangArgs> clangArgsFor(const Job &J) {
  std::string Resources, OwnHeaders;
  if (Error E = findResource("clang").moveInto(Resources))
    return E;
  if (Error E = findResource("include").moveInto(OwnHeaders))
    return E;
  ClangArgs Args;
  Args.Language = J.ClangLanguage;
  Args.Settings = {"-resource-dir=" + Resources};
  if (Args.isCuda())
    addCudaSettings(Args, OwnHeaders, J);
  else
    addPlainSettings(Args, OwnHeaders, J);
  // Clang may use all that the GPU has: the version follows from what it does.
  PtxVersion Newest =
      J.TheTarget.gpu().TheChip->NewestPtx.value_or(allPtxVersions().back());
  append_values(
      Args.Settings,
      "--cuda-feature=+ptx" + utostr(std::min(Newest, NewestClangPtx).Number),
      "-D__PTXFORGE_PTX__=" + utostr(J.TheTarget.ptx().Number),
      "-D__PTXFORGE_MAX_PTX__=" + utostr(J.C.MaxPtx.value_or(Newest).Number),
      "-fno-math-errno", std::string("-O") + levelLetter(J.C.Passes.Level),
      J.C.Passes.Contract ? "-ffp-contract=fast" : "-ffp-contract=off");
  addUserOptions(Args, J);

  if (J.Debug != DebugLevel::None) {
    // Debug info must not depend on the folder.
    SmallString<128> Here;
    if (std::error_code Code = sys::fs::current_path(Here))
      return failure("cannot find the working folder: " + Code.message());
    append_values(
        Args.Rest, J.Debug == DebugLevel::Full ? "-g" : "-gline-tables-only",
        "--cuda-noopt-device-debug", "-fdebug-compilation-dir=.",
        "-fdebug-prefix-map=" + std::string(Here) + "/=",
        "-fdebug-prefix-map=" + sys::path::parent_path(OwnHeaders).str() +
            "=ptxforge");
  }
  Args.Rest.push_back("-ferror-limit=" + utostr(J.Diag.ErrorLimit));
  return Args;
}

} // namespace ptxforge
