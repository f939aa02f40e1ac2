// "Cannot select" is a fatal error in LLVM, so a failed probe ends by jumping
// out of the backend. Each runs in a context of its own, which is then
// abandoned.

#include "target/backend/Probe.h"
#include "target/backend/Machine.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/PrettyStackTrace.h"
#include <mutex>

using namespace llvm;

namespace ptxforge {

Probe::Probe(const Module &M) {
  raw_string_ostream OS(Bitcode);
  WriteBitcodeToFile(M, OS);
}

void failProbeIfRunning() {
  if (CrashRecoveryContext *Context = CrashRecoveryContext::GetCurrent())
    Context->HandleExit(1);
}

bool Probe::lowers(const Gpu &G, PtxVersion Ptx) const {
  // Recovery is turned on and off for the whole process.
  static std::mutex OneAtATime;
  std::scoped_lock Lock(OneAtATime);
  bool Clean = true;
  const void *Activities = SavePrettyStackState();
  CrashRecoveryContext::Enable();
  bool Finished = CrashRecoveryContext().RunSafely([&] {
    LLVMContext Context;
    Context.setDiagnosticHandlerCallBack(
        [](const DiagnosticInfo *Info, void *Flag) {
          if (Info->getSeverity() == DS_Error)
            *static_cast<bool *>(Flag) = false;
        },
        &Clean);
    std::unique_ptr<Module> M =
        cantFail(parseBitcodeFile(MemoryBufferRef(Bitcode, "probe"), Context));
    emitPtx(*M, {&G, Ptx, OptLevel::O0});
  });
  CrashRecoveryContext::Disable();
  RestorePrettyStackState(Activities);
  return Finished && Clean;
}

std::optional<PtxVersion> Probe::oldestPtx(const Gpu &G,
                                           PtxVersion From) const {
  for (PtxVersion Version : allPtxVersions())
    if (Version >= From && lowers(G, Version))
      return Version;
  return std::nullopt;
}

const Gpu *Probe::oldestGpu() const {
  for (const Gpu &G : allGpus())
    if (G.isSupported() &&
        lowers(G, G.TheChip->NewestPtx.value_or(allPtxVersions().back())))
      return &G;
  return nullptr;
}

} // namespace ptxforge
