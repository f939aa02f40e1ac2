// Sets each kernel's launch bounds and register limit. A limit comes from the
// command line for that kernel, else from its source, else from the command
// line for all kernels. Rust source gives them as the kernel's section:
//
//   #[unsafe(link_section = ".kernel,max_threads=256,min_blocks=2")]
//
// A section cannot be computed, so #[kernel] starts its entry with a call of
// __ptxforge_kernel: whether it is safe, the three limits, and the three sizes
// of its cluster. Zero stands for what is not given.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {
namespace {
struct LimitKind {
  StringLiteral Key;
  StringLiteral Attribute;
  unsigned KernelLimits::*Field;
  unsigned Min, Max;
};
} // namespace

static constexpr LimitKind Kinds[] = {
    {"max_threads", "nvvm.maxntid", &KernelLimits::MaxThreads, 1, 1024},
    {"min_blocks", "nvvm.minctasm", &KernelLimits::MinBlocks, 1, 32},
    {"max_registers", "nvvm.maxnreg", &KernelLimits::MaxRegisters, 16, 255}};

static void setLimit(Function &F, const LimitKind &Kind, unsigned Value,
                     Diagnostics &Diag) {
  if (Value >= Kind.Min && Value <= Kind.Max)
    F.addFnAttr(Kind.Attribute, utostr(Value));
  else
    Diag.error(Kind.Key + " of " + nameAndFile(F) + " is " + Twine(Value) +
               ", not between " + Twine(Kind.Min) + " and " + Twine(Kind.Max));
}

static void applySection(Function &F, Diagnostics &Diag) {
  StringRef Settings = F.getSection();
  if (!Settings.consume_front(".kernel,"))
    return;
  if (!isKernel(F))
    return Diag.error(nameAndFile(F) + " has launch limits but is no kernel" +
                      help("put them on the kernel that calls it"));
  for (StringRef Setting : split(Settings, ',')) {
    auto [Key, Text] = Setting.split('=');
    const LimitKind *Kind =
        find_if(Kinds, [Name = Key.trim()](const LimitKind &K) {
          return K.Key == Name;
        });
    unsigned Value = 0;
    if (Kind != std::end(Kinds) && to_integer(Text.trim(), Value, 10))
      setLimit(F, *Kind, Value, Diag);
    else
      Diag.error("bad launch limit '" + printable(Setting) + "' on " +
                 nameAndFile(F) +
                 help("write max_threads=N, min_blocks=N or max_registers=N"));
  }
}

static void applyCall(CallInst &Call, Diagnostics &Diag) {
  constexpr size_t FirstLimit = 1, FirstSize = FirstLimit + std::size(Kinds);
  Function &F = *Call.getFunction();
  SmallVector<unsigned> Values;
  for (Value *Argument : Call.args())
    if (auto *Number = dyn_cast<ConstantInt>(Argument))
      Values.push_back(Number->getLimitedValue(UINT_MAX));
  if (!isKernel(F) || !Call.use_empty() || Values.size() != FirstSize + 3)
    return Diag.error(nameAndFile(F) +
                      " calls __ptxforge_kernel, but not as #[kernel] does");
  if (Values[0])
    F.addFnAttr("ptxforge-safe");
  for (auto [Kind, Value] : zip(Kinds, drop_begin(Values, FirstLimit)))
    if (Value)
      setLimit(F, Kind, Value, Diag);
  if (ArrayRef Sizes = ArrayRef(Values).drop_front(FirstSize); Sizes[0])
    F.addFnAttr("nvvm.cluster_dim",
                formatv("{0},{1},{2}", Sizes[0], Sizes[1], Sizes[2]).str());
  Call.eraseFromParent();
}

/// ptxas obeys a register limit even if a block of the launch bound then does
/// not fit a multiprocessor, so the limit is lowered to where \p Blocks do.
static void fitRegistersToBound(Function &F, uint64_t Blocks) {
  uint64_t Limit = F.getFnAttributeAsParsedInteger("nvvm.maxnreg");
  StringRef Bound = F.getFnAttribute("nvvm.maxntid").getValueAsString();
  if (Limit == 0 || Bound.empty())
    return;
  uint64_t Threads = 1;
  for (StringRef Text : split(Bound, ','))
    if (unsigned Extent = 0; to_integer(Text, Extent))
      Threads *= Extent;
  // Each of four partitions has 512 registers for each lane, in units of 8.
  uint64_t WarpsEach = divideCeil(divideCeil(Threads, 32) * Blocks, 4);
  uint64_t Room = alignDown(512 / std::max<uint64_t>(WarpsEach, 1), 8);
  F.addFnAttr("nvvm.maxnreg",
              utostr(std::min(Limit, std::max<uint64_t>(Room, 24))));
}

void applyKernelLimits(Module &M, PassContext &Ctx) {
  std::map<std::string, KernelLimits> Limits = Ctx.Options.Limits;
  KernelLimits ForAll = Limits[""];
  for (const auto &[Name, Limit] : Limits)
    if (Function *F = M.getFunction(Name);
        !Name.empty() && !(F && isKernel(*F)))
      Ctx.Diag.error("a limit is given for '" + printable(Name) +
                     "', which is not a kernel of this link" +
                     help("use the name that follows .entry in the PTX"));

  if (Function *Marker = M.getFunction("__ptxforge_kernel")) {
    for (CallInst *Call : callsOf(*Marker))
      applyCall(*Call, Ctx.Diag);
    if (Marker->use_empty())
      Marker->eraseFromParent();
  }

  for (Function &F : M) {
    applySection(F, Ctx.Diag);
    F.setSection("");
    if (!isKernel(F))
      continue;
    const KernelLimits &Own = Limits[F.getName().str()];
    bool HasOwnLimit = Own.MaxRegisters || F.hasFnAttribute("nvvm.maxnreg");
    for (const LimitKind &Kind : Kinds) {
      if (Own.*Kind.Field)
        setLimit(F, Kind, Own.*Kind.Field, Ctx.Diag);
      else if (ForAll.*Kind.Field && !F.hasFnAttribute(Kind.Attribute) &&
               !F.hasFnAttribute("nvvm.reqntid"))
        setLimit(F, Kind, ForAll.*Kind.Field, Ctx.Diag);
    }
    // The count of blocks is a wish, which a kernel's own limit overrides.
    if (Ctx.Diag.ok())
      fitRegistersToBound(
          F, HasOwnLimit ? 1
                         : F.getFnAttributeAsParsedInteger("nvvm.minctasm", 1));
  }
}

} // namespace ptxforge
