// Turns linked programs into the files that were asked for.

#ifndef PTXFORGE_LINKER_OUTPUT_OUTPUTS_H
#define PTXFORGE_LINKER_OUTPUT_OUTPUTS_H

#include "linker/Config.h"
#include "passes/diagnose/ReportFindings.h"
#include "target/Target.h"
#include "target/toolkit/Assemble.h"
#include "llvm/ADT/StringSet.h"

namespace ptxforge {

class LinkCache;

struct LinkedProgram {
  Target TheTarget;
  MathLibrary Math;
  /// PTX, or the IR or bitcode that --emit asks for.
  std::string Code;
  std::vector<std::string> FilesRead;
  ReportFindings Found; ///< For --report.
  Cubin Assembled;      ///< If an output needs it.
  /// If an output describes the kernels.
  Signatures Types = {};
  llvm::StringSet<> SafeKernels = {};
};

/// The comment that starts the PTX.
std::string ptxBanner(MathLibrary Math);

/// As --math spells it; "none" for Auto.
llvm::StringRef mathName(MathLibrary Math);

/// Every file that a link of \p C may write.
std::vector<std::string> listOutputs(const Config &C);

/// Runs ptxas, if an output needs it.
llvm::Error assemblePrograms(llvm::MutableArrayRef<LinkedProgram> Programs,
                             const Config &C, LinkCache &Cache,
                             Diagnostics &Diag);

void writeOutputs(llvm::MutableArrayRef<LinkedProgram> Programs,
                  const Config &C, LinkCache &Cache, Diagnostics &Diag,
                  llvm::raw_ostream &Out);

} // namespace ptxforge

#endif
