// Everything that a link depends on, beside the contents of its files.

#ifndef PTXFORGE_LINKER_CONFIG_H
#define PTXFORGE_LINKER_CONFIG_H

#include "passes/PassOptions.h"
#include "target/Signature.h"
#include "llvm/Support/CachePruning.h"
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ptxforge {

struct Input {
  std::string Path;
  /// Path is the NAME of -lNAME.
  bool IsLibrary = false;
  bool WholeArchive = false;
  /// If set, the file is not read, and Path only names it in messages.
  std::optional<std::string> Contents = std::nullopt;
  /// Is a module as rustc wrote it for a library, which prepareRust has yet to
  /// see. Doing that in the link spares writing it out again.
  bool IsUnprepared = false;
};

/// What is linked for one GPU.
struct Program {
  /// Empty for the GPU that the modules name.
  std::string TargetCpu;
  std::vector<Input> Inputs;
  std::vector<std::string> Exports;
  /// Of kernels whose modules do not tell theirs.
  Signatures Types = {};
};

enum class OutputKind : uint8_t { Ptx, IR, Bitcode, Cubin, Fatbin, Manifest };
enum class MathLibrary : uint8_t { Auto, Libdevice, Builtins };

struct Config {
  /// Only a fatbin holds more than one.
  std::vector<Program> Programs;
  /// If set, gives those again, with line info. Only a message needs that.
  std::function<std::vector<Program>()> ProgramsWithLines;
  std::vector<std::string> SearchPaths;

  std::string TargetFeatures;
  std::optional<PtxVersion> MaxPtx;
  bool AllowCpuMismatch = false;
  std::string CudaPath;
  MathLibrary Math = MathLibrary::Auto;
  PassOptions Passes;
  /// If not, the debug info of what rustc made is dropped.
  bool KeepRustDebugInfo = true;

  std::string Output;
  OutputKind Emit = OutputKind::Ptx;
  std::vector<std::string> PtxasArgs;
  std::string ManifestPath;
  std::string HeaderPath;
  std::string LaunchersPath;
  std::string DependencyPath;
  std::string DependencyTarget;
  /// Files beside the inputs that the output depends on.
  std::vector<std::string> Dependencies;

  std::vector<std::string> WhyLive;
  bool Report = false;
  bool SaveTemps = false;
  bool VerifyMemoryModel = false;

  /// The root of the cache; empty for none.
  std::string CacheDir;
  llvm::CachePruningPolicy CachePolicy;

  unsigned Threads = 0; ///< 0 means one for each core.
  /// Skips freeing memory, for a process that is about to exit.
  bool DisableFree = false;

  bool emitsIR() const {
    return Emit == OutputKind::IR || Emit == OutputKind::Bitcode;
  }
  /// Whether an output needs the types of kernels' parameters.
  bool describesKernels() const {
    return Emit == OutputKind::Manifest || !ManifestPath.empty() ||
           !HeaderPath.empty() || !LaunchersPath.empty();
  }
};

} // namespace ptxforge

#endif
