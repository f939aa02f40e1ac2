#include "linker/resolve/TargetClaims.h"
#include "linker/resolve/SymbolTable.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static StringRef cpuOf(const Function &F) {
  StringRef Name = F.getFnAttribute("target-cpu").getValueAsString();
  return Name == "generic" ? "" : Name;
}

void TargetClaims::addFunction(const Function &F, const InputFile &File) {
  StringRef Cpu = cpuOf(F);
  StringRef Features = F.getFnAttribute("target-features").getValueAsString();
  if (!F.isDeclaration() && !(Cpu.empty() && Features.empty()) &&
      Seen.insert({File.Name, Cpu, Features}).second)
    Claims.push_back({Cpu, Features, &File, F.getName().str()});
}

void TargetClaims::addObjects(const SymbolTable &Symbols) {
  for (const OpenFile *Object : Symbols.linked())
    if (Object->IsNamed)
      for (const Function &F : *Object->M)
        addFunction(F, *Object->File);
}

void TargetClaims::addRlibs(const InputFiles &Files, SymbolTable &Symbols) {
  for (const ArchiveFile &Archive : Files.Archives) {
    if (!Archive.IsRlib || Archive.Members.empty() ||
        any_of(Claims, [&](const Claim &Known) {
          return !Known.Cpu.empty() &&
                 Known.File->Name == Archive.Members.front().Name;
        }))
      continue;
    // The smallest is the quickest to open.
    SmallVector<const InputFile *> Members(make_pointer_range(Archive.Members));
    sort(Members, [](const InputFile *A, const InputFile *B) {
      return std::pair(A->Bytes.size(), A) < std::pair(B->Bytes.size(), B);
    });
    for (const InputFile *Member : Members) {
      // A build script may have bundled native objects.
      OpenFile *File =
          Member->Bytes.starts_with("BC") ? Symbols.open(*Member) : nullptr;
      if (!File)
        continue;
      auto Speaker = find_if(*File->M, [](const Function &F) {
        return !F.isDeclaration() && !cpuOf(F).empty();
      });
      if (Speaker != File->M->end()) {
        addFunction(*Speaker, *Member);
        break;
      }
    }
  }
}

std::optional<Target> TargetClaims::resolve() {
  StringRef Name = P.TargetCpu;
  std::string Source;
  for (const Claim &Candidate : Claims) {
    if (!P.TargetCpu.empty() || Candidate.Cpu.empty())
      continue;
    const Gpu *Chosen = findGpu(Name), *Other = findGpu(Candidate.Cpu);
    if (Name.empty() || (C.AllowCpuMismatch && Chosen && Other &&
                         Other != Chosen && Other->includes(*Chosen))) {
      Name = Candidate.Cpu;
      Source = note("named by " + Candidate.File->Name);
    }
  }
  Expected<const Gpu &> G =
      parseGpu(Name.empty() ? StringRef(defaultGpu().Name) : Name, Source);
  if (!G) {
    Diag.expect(G.takeError());
    return std::nullopt;
  }
  Diag.log("the GPU is " + G->Name + Source);
  Target T(*G, C.MaxPtx, Diag);
  T.addFeatures(C.TargetFeatures, "--target-feature");
  apply(T);
  return T;
}

void TargetClaims::reportMismatch(const Claim &Wrong, const Gpu &Wanted) {
  std::string Notes =
      note(Wrong.File->Name + " is built for " + printable(Wrong.Cpu) +
           " (function " + displayName(Wrong.Function) + ")");
  auto Right = find_if(
      Claims, [&](const Claim &Other) { return Other.Cpu == Wanted.Name; });
  if (Right != Claims.end())
    Notes += note(Right->File->Name + " is built for " + Wanted.Name +
                  " (function " + displayName(Right->Function) + ")");
  if (!P.TargetCpu.empty())
    Notes += note("--target-cpu is " + Wanted.Name);
  if (C.AllowCpuMismatch)
    Notes += note("--allow-cpu-mismatch admits only an older GPU") +
             help("rebuild it for " + Wanted.Name);
  else
    Notes += rebuildCoreHelp(Wanted.Name);
  Diag.error("GPU mismatch: " + Wrong.File->Name + " is for " +
             printable(Wrong.Cpu) + ", but the link is for " + Wanted.Name +
             Notes);
}

void TargetClaims::apply(Target &T) {
  DenseSet<std::pair<StringRef, StringRef>> Reported;
  for (const Claim &Next : drop_begin(Claims, Applied)) {
    const Gpu *Own = findGpu(Next.Cpu);
    if (Next.Cpu.empty() || Own == &T.gpu() ||
        (C.AllowCpuMismatch && Own && T.gpu().includes(*Own)))
      T.addFeatures(Next.Features, Next.File->Name);
    else if (Reported.insert({Next.File->Name, Next.Cpu}).second)
      reportMismatch(Next, T.gpu());
  }
  Applied = Claims.size();
}

} // namespace ptxforge
