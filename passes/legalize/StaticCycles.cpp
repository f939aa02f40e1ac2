// PTX cannot declare a variable ahead of its definition, so an initializer may
// name only variables above it. Functions can be declared, and end a path.
//
// The search keeps its own stack, since a chain may be a million long. The
// backend's does not: it stays shallow because order-variables has put every
// variable after those it names.

#include "passes/legalize/StaticCycles.h"
#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "support/Demangle.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {
namespace {
struct Frame {
  GlobalValue *GV;
  SmallVector<GlobalValue *, 1> Unvisited;
};
} // namespace

static std::string describeStatic(const GlobalValue &GV) {
  StringRef File = inputFile(GV);
  if (File.empty())
    File = GV.getParent()->getModuleIdentifier();
  return "`" + displayName(GV.getName()) + "` (" + File.str() + ")";
}

static void reportCycle(ArrayRef<Frame> Cycle, Diagnostics &Diag) {
  std::string First = "`" + displayName(Cycle.front().GV->getName()) + "`";
  std::string Message = "static initializer forms a cycle involving " + First +
                        note(describeStatic(*Cycle.front().GV));
  for (const Frame &Step : Cycle.drop_front())
    Message += note("refers to " + describeStatic(*Step.GV));
  Diag.error(Message + note("refers to " + First) +
             help("PTX cannot express this: store an index in place of one of "
                  "the pointers, or set it at run time"));
}

std::vector<GlobalValue *>
sortStatics(ArrayRef<GlobalValue *> Starts,
            function_ref<GlobalValue *(GlobalValue &)> Resolve,
            Diagnostics &Diag) {
  constexpr size_t Done = SIZE_MAX;
  DenseMap<GlobalValue *, size_t> Depths;
  std::vector<Frame> Stack;
  std::vector<GlobalValue *> Sorted;
  // Frames below this are on a reported cycle, or lead to one. Reporting them
  // once keeps the output linear.
  size_t Reported = 0;

  auto Visit = [&](GlobalValue &Reference) {
    GlobalValue *GV = isa<Function>(Reference) ? nullptr : Resolve(Reference);
    if (!GV || isa<Function>(GV))
      return;
    auto [Entry, IsNew] = Depths.try_emplace(GV, Stack.size());
    if (IsNew) {
      Stack.push_back({GV, {}});
      GlobalSet Named = referencesOf(*GV);
      append_range(Stack.back().Unvisited, reverse(Named));
    } else if (Entry->second != Done && Entry->second >= Reported) {
      reportCycle(ArrayRef(Stack).drop_front(Entry->second), Diag);
      Reported = Stack.size();
    }
  };
  for (GlobalValue *Start : Starts) {
    Visit(*Start);
    while (!Stack.empty()) {
      Frame &Top = Stack.back();
      if (!Top.Unvisited.empty()) {
        Visit(*Top.Unvisited.pop_back_val());
        continue;
      }
      Depths[Top.GV] = Done;
      Sorted.push_back(Top.GV);
      Stack.pop_back();
      Reported = std::min(Reported, Stack.size());
    }
  }
  return Sorted;
}

void orderVariables(Module &M, PassContext &Ctx) {
  SmallVector<GlobalValue *> Starts(make_pointer_range(M.globals()));
  append_range(Starts, make_pointer_range(M.aliases()));
  auto Itself = [](GlobalValue &GV) { return &GV; };
  for (GlobalValue *GV : sortStatics(Starts, Itself, Ctx.Diag)) {
    if (auto *Variable = dyn_cast<GlobalVariable>(GV)) {
      M.removeGlobalVariable(Variable);
      M.insertGlobalVariable(Variable);
    }
  }
}

} // namespace ptxforge
