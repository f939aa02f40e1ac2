#include "passes/utils/Locator.h"
#include "passes/utils/IRUtils.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static constexpr StringLiteral InputKind = "ptxforge.input";
static constexpr StringLiteral LocationKind = "ptxforge.site";

static MDNode *textNode(LLVMContext &Context, StringRef Text) {
  return MDNode::get(Context, MDString::get(Context, Text));
}

static StringRef textOf(const MDNode *Node) {
  if (Node && Node->getNumOperands() == 1)
    if (const auto *Text = dyn_cast_or_null<MDString>(Node->getOperand(0)))
      return Text->getString();
  return "";
}

void setInputFile(GlobalObject &GO, StringRef File) {
  GO.setMetadata(InputKind, textNode(GO.getContext(), File));
}

StringRef inputFile(const GlobalValue &GV) {
  const GlobalObject *GO = GV.getAliaseeObject();
  return GO ? textOf(GO->getMetadata(InputKind)) : "";
}

StringRef takeInputFile(GlobalObject &GO) {
  StringRef File = inputFile(GO);
  GO.setMetadata(InputKind, nullptr);
  return File;
}

void forgetLocations(Module &M) {
  unsigned Input = M.getMDKindID(InputKind),
           Location = M.getMDKindID(LocationKind);
  for (GlobalObject &GO : M.global_objects())
    GO.eraseMetadata(Input);
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      I.setMetadata(Location, nullptr);
}

static std::string fileAndLine(StringRef File, unsigned Line) {
  return printable(File) + (Line ? ":" + std::to_string(Line) : "");
}

std::string sourceLine(const DILocation &Location) {
  return fileAndLine(Location.getFilename(), Location.getLine());
}

static std::string declarationLine(const GlobalValue &GV) {
  if (const auto *F = dyn_cast<Function>(&GV))
    if (const DISubprogram *Info = F->getSubprogram())
      return fileAndLine(Info->getFilename(), Info->getLine());
  SmallVector<DIGlobalVariableExpression *, 1> Infos;
  if (const auto *Variable = dyn_cast<GlobalVariable>(&GV))
    Variable->getDebugInfo(Infos);
  if (Infos.empty())
    return "";
  const DIGlobalVariable *Info = Infos.front()->getVariable();
  return fileAndLine(Info->getFilename(), Info->getLine());
}

static std::string title(const GlobalValue &GV) {
  return (isKernel(GV) ? "kernel " : "") + displayName(GV.getName());
}

static std::string withPlace(const GlobalValue &GV, const std::string &Line) {
  std::string File = inputFile(GV).str();
  std::string Place = Line + (Line.empty() || File.empty() ? "" : ", ") + File;
  return title(GV) + (Place.empty() ? "" : " (" + Place + ")");
}

std::string nameAndFile(const GlobalValue &GV) {
  return withPlace(GV, declarationLine(GV));
}

void Locator::findRoutes() {
  for (bool Kernels : {true, false}) {
    SmallVector<const GlobalValue *> Queue;
    for (const GlobalValue &GV : M.global_values())
      if (!GV.isDeclaration() && !GV.hasLocalLinkage() &&
          isKernel(GV) == Kernels && Parents.try_emplace(&GV, nullptr).second)
        Queue.push_back(&GV);
    for (size_t Next = 0; Next < Queue.size(); ++Next)
      for (const GlobalValue *Reached : referencesOf(*Queue[Next]))
        if (Parents.try_emplace(Reached, Queue[Next]).second)
          Queue.push_back(Reached);
  }
}

SmallVector<const GlobalValue *> Locator::route(const GlobalValue &GV) {
  if (Parents.empty())
    findRoutes();
  SmallVector<const GlobalValue *> Chain;
  for (const GlobalValue *Step = &GV; Step; Step = Parents.lookup(Step))
    Chain.push_back(Step);
  std::reverse(Chain.begin(), Chain.end());
  return Chain;
}

static std::string describeRoute(ArrayRef<const GlobalValue *> Chain) {
  if (Chain.size() < 2)
    return "";
  const GlobalValue &Root = *Chain.front();
  std::string Text = "reached from ";
  Text += (isKernel(Root) || isLLVMList(Root) ? "" : "exported ") + title(Root);

  constexpr size_t ShownAtEachEnd = 6;
  ArrayRef<const GlobalValue *> Between = Chain.drop_front().drop_back();
  for (auto [Index, Step] : enumerate(Between)) {
    if (Index < ShownAtEachEnd || Between.size() - Index <= ShownAtEachEnd)
      Text += (Index ? " -> " : " through ") + displayName(Step->getName());
    else if (Index == ShownAtEachEnd)
      Text += " -> ...";
  }
  return note(Text);
}

std::string Locator::locate(const Value &V) {
  const auto *I = dyn_cast<Instruction>(&V);
  if (I)
    if (StringRef Kept = textOf(I->getMetadata(LocationKind)); !Kept.empty())
      return Kept.str();

  const GlobalValue &GV = I ? *I->getFunction() : cast<GlobalValue>(V);
  const DILocation *Inner = I ? I->getDebugLoc().get() : nullptr;
  std::string Text =
      Inner ? withPlace(GV, sourceLine(*Inner->getInlinedAtLocation()))
            : nameAndFile(GV);
  if (Inner && Inner->getInlinedAt()) {
    const DISubprogram *Callee = Inner->getScope()->getSubprogram();
    StringRef Linkage = Callee->getLinkageName();
    Text += note("inlined there from " +
                 displayName(Linkage.empty() ? Callee->getName() : Linkage) +
                 " (" + sourceLine(*Inner) + ")");
  }
  return Text + describeRoute(route(GV));
}

std::string Locator::describe(const Value &V, StringRef Verb) {
  return note(Verb + " " + locate(V));
}

void Locator::remember(Instruction &I) {
  I.setMetadata(LocationKind, textNode(I.getContext(), locate(I)));
}

std::string Locator::describeUsers(const GlobalValue &GV) {
  constexpr size_t Shown = 3;
  SmallPtrSet<const Value *, 8> Owners;
  std::string Text;
  // A use list holds the latest use first.
  SmallVector<const Value *> Users = usersOf(GV);
  for (const Value *User : reverse(Users)) {
    const auto *I = dyn_cast<Instruction>(User);
    if (Owners.insert(I ? I->getFunction() : User).second &&
        Owners.size() <= Shown)
      Text += describe(*User, "referenced by");
  }
  if (Owners.size() > Shown)
    Text += note("referenced by " + Twine(Owners.size() - Shown) + " more");
  return Text;
}

} // namespace ptxforge
