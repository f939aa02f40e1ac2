// What each kernel uses, and the table of it that --report prints.

#ifndef PTXFORGE_LINKER_OUTPUT_REPORT_H
#define PTXFORGE_LINKER_OUTPUT_REPORT_H

#include "linker/output/Outputs.h"
#include "target/PtxText.h"

namespace ptxforge {

struct KernelReport {
  KernelReport(const LinkedProgram &Linked, llvm::StringRef Name);

  KernelUsage Usage;
  KernelFindings Found;
  unsigned Threads;
  double Occupancy;
};

/// In the order of the PTX.
std::vector<PtxItem> kernelsOf(const LinkedProgram &Linked);

void printReport(const LinkedProgram &Linked, llvm::raw_ostream &OS);

} // namespace ptxforge

#endif
