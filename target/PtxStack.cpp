#include "target/PtxStack.h"
#include "target/PtxText.h"
#include "llvm/ADT/SmallVector.h"

using namespace llvm;

namespace ptxforge {

StringMap<StackUse> stackUses(StringRef Ptx) {
  std::vector<PtxItem> Items = splitPtx(Ptx);
  StringMap<PtxFrame> Frames;
  for (const PtxItem &Item : Items)
    if (Item.TheKind == PtxItem::Kind::Function)
      Frames[Item.Name] = frameOf(Item);

  // Depth first. Until a function is done, whoever reaches it is in a cycle.
  StringMap<StackUse> Uses;
  SmallVector<std::pair<StringRef, size_t>> Path;
  auto Enter = [&](StringRef Name) {
    if (Frames.contains(Name) && Uses.insert({Name, {0, false}}).second)
      Path.emplace_back(Name, 0);
  };
  for (const PtxItem &Item : Items)
    for (Enter(Item.Name); !Path.empty();) {
      auto &[Name, Next] = Path.back();
      const PtxFrame &Frame = Frames[Name];
      if (Next < Frame.Callees.size()) {
        Enter(Frame.Callees[Next++]);
        continue;
      }
      StackUse Use{0, Frame.IsFixed};
      for (StringRef Callee : Frame.Callees) {
        StackUse Below = Uses.lookup(Callee);
        Use = {std::max(Use.Bytes, Below.Bytes),
               Use.IsBounded && Below.IsBounded};
      }
      Uses[Name] = {Use.Bytes + Frame.Bytes, Use.IsBounded};
      Path.pop_back();
    }
  return Uses;
}

} // namespace ptxforge
