// Which PTX version an instruction needs depends on its modifiers, its types
// and the GPU, and only ptxas knows it all. It is given each distinct piece of
// inline PTX once, under the oldest version, and names the versions it misses.

#include "driver/clang/AskPtxas.h"
#include "driver/Frontend.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "support/Process.h"
#include "target/Target.h"
#include "target/toolkit/Toolkit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace ptxforge {

/// A register for each of the constraints' letters, named after it.
static constexpr StringLiteral Registers =
    ".reg .pred %ask_b; .reg .b16 %ask_c, %ask_h; .reg .b32 %ask_r;"
    ".reg .b64 %ask_l, %ask_N; .reg .f32 %ask_f; .reg .f64 %ask_d;\n";

static SmallVector<std::string> operandsOf(const CallInst &Call,
                                           const InlineAsm &Asm) {
  SmallVector<std::string> Operands;
  unsigned NextArgument = 0;
  for (const InlineAsm::ConstraintInfo &Constraint : Asm.ParseConstraints()) {
    const Value *Argument =
        Constraint.hasArg() ? Call.getArgOperand(NextArgument++) : nullptr;
    StringRef Code = Constraint.Codes.front();
    const auto *Number = dyn_cast_or_null<ConstantInt>(Argument);
    if (size_t Tied = 0; to_integer(Code, Tied) && Tied < Operands.size())
      Operands.push_back(std::string(Operands[Tied]));
    else if (Code == "n" || Code == "i")
      Operands.push_back(Number ? toString(Number->getValue(), 10, true) : "0");
    else
      Operands.push_back("%ask_" + Code.str());
  }
  return Operands;
}

/// The text of \p Asm, with something of the right type for each operand.
static std::string sampleOf(const CallInst &Call, const InlineAsm &Asm) {
  SmallVector<std::string> Operands = operandsOf(Call, Asm);
  std::string Sample;
  for (StringRef Text = Asm.getAsmString(); !Text.empty();) {
    size_t Index = 0;
    if (!Text.consume_front("$") || Text.starts_with('$')) {
      Sample += Text.front();
      Text = Text.drop_front();
    } else if (Text.consume_front("{")) {
      auto [Inside, Rest] = Text.split('}');
      Sample += Inside.consumeInteger(10, Index) || Index >= Operands.size()
                    ? "0"
                    : Operands[Index];
      Text = Rest;
    } else if (!Text.consumeInteger(10, Index) && Index < Operands.size()) {
      Sample += Operands[Index];
    }
  }
  return Sample;
}

static std::string samplesOf(const Module &M) {
  std::string Samples;
  StringSet<> Seen;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallInst>(&I))
        if (const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand())) {
          std::string Sample = sampleOf(*Call, *Asm);
          // A block may open in one piece and close in another.
          if (count(Sample, '{') != count(Sample, '}') ||
              Seen.insert(Sample).second)
            Samples += Sample + "\n";
        }
  return Samples;
}

static Expected<std::string> complaintsOf(StringRef Ptxas, StringRef Samples,
                                          const Job &J) {
  const Gpu &G = J.TheTarget.gpu();
  // Its last line is an error, which spares ptxas the rest of its work.
  std::string Ptx = ".version " + J.TheTarget.ptx().str() + "\n.target " +
                    G.Name.str() + "\n.address_size 64\n.entry ask() {\n" +
                    Registers.str() +
                    (Samples.contains("%ask_q") ? ".reg .b128 %ask_q;\n" : "") +
                    Samples.str() + "mov.b32 %ask_r, %ask_end;\n}\n";
  Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  if (Error E = writeFiles({{Scratch->file("ask.ptx"), Ptx}}))
    return E;
  // Every toolkit has sm_75, and takes the PTX of older GPUs for it.
  StringRef Name = G.number() < 75 ? StringRef("sm_75") : StringRef(G.Name);
  Expected<Outcome> Done =
      run({.Args = {absolutePath(Ptxas), "-arch=" + Name.str(), "ask.ptx"},
           .Folder = Scratch->path()});
  if (!Done)
    return Done.takeError();
  return Done->Output + Done->Errors;
}

std::optional<PtxVersion> askPtxasForVersion(const Module &M, const Job &J) {
  PtxVersion Version = J.TheTarget.ptx();
  std::string Samples = samplesOf(M), Log;
  if (Samples.empty())
    return Version;
  TimeTraceScope Timer("Ask ptxas");
  std::optional<std::string> Ptxas = Toolkit(J.C.CudaPath).findProgram("ptxas");
  if (!Ptxas)
    return std::nullopt;
  if (Error E = complaintsOf(*Ptxas, Samples, J).moveInto(Log)) {
    J.Diag.log("cannot ask ptxas about inline PTX: " + toString(std::move(E)));
    return std::nullopt;
  }
  // Otherwise it stopped early: at the GPU, or at a syntax error.
  if (!StringRef(Log).contains("%ask_end"))
    return std::nullopt;
  for (StringRef Line : split(Log, '\n')) {
    StringRef Rest = Line.split(" requires ").second.split(".version ").second;
    if (auto Needed = PtxVersion::parse(Rest.split(' ').first))
      Version = std::max(Version, *Needed);
  }
  return Version;
}

} // namespace ptxforge
