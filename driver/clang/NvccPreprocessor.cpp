#include "driver/clang/NvccPreprocessor.h"
#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace ptxforge {
namespace {

/// Code that knows only nvcc asks for __NVCC__, and would lose its kernels
/// without it. Code that knows Clang asks for __CUDA__ too, and its way for
/// nvcc may use what only nvcc has. So the macro is defined file by file.
class NvccMacro : public PPCallbacks {
public:
  explicit NvccMacro(Preprocessor &PP)
      : PP(PP), Name(PP.getIdentifierInfo("__NVCC__")) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    const SourceManager &Sources = PP.getSourceManager();
    auto [Entry, IsNew] = KnowsOnlyNvcc.try_emplace(File);
    if (IsNew)
      Entry->second = !SrcMgr::isSystem(Kind) &&
                      !Sources.getBufferData(File).contains("__CUDA__");
    if (Entry->second == IsDefined)
      return;
    IsDefined = Entry->second;
    SourceLocation Where = Sources.getLocForStartOfFile(File);
    if (IsDefined)
      PP.appendDefMacroDirective(Name, one(Where));
    else
      undefine(Name, Where);
  }

  /// By this macro CUTLASS leaves out its kernels for Blackwell, and more.
  void MacroDefined(const Token &Macro, const MacroDirective *) override {
    if (Macro.getIdentifierInfo()->isStr("CUTLASS_CLANG_CUDA"))
      undefine(Macro.getIdentifierInfo(), Macro.getLocation());
  }

private:
  void undefine(IdentifierInfo *Macro, SourceLocation Where) {
    PP.appendMacroDirective(Macro, new (PP.getPreprocessorAllocator())
                                       UndefMacroDirective(Where));
  }

  MacroInfo *one(SourceLocation Where) {
    Token One;
    One.startToken();
    One.setKind(tok::numeric_constant);
    PP.CreateString("1", One);
    MacroInfo *Macro = PP.AllocateMacroInfo(Where);
    Macro->setTokens(One, PP.getPreprocessorAllocator());
    Macro->setDefinitionEndLoc(Where);
    return Macro;
  }

  Preprocessor &PP;
  IdentifierInfo *Name;
  llvm::DenseMap<FileID, bool> KnowsOnlyNvcc;
  bool IsDefined = false;
};

/// nvcc parses what it has preprocessed, so a macro may stand for a `#pragma`.
class PragmaMacros : public PPCallbacks {
public:
  explicit PragmaMacros(Preprocessor &PP) : PP(PP) {}

  void MacroDefined(const Token &Name, const MacroDirective *Given) override {
    ArrayRef<Token> Body = Given->getMacroInfo()->tokens();
    if (Body.size() < 3 || Given->getMacroInfo()->isFunctionLike() ||
        Body[0].isNot(tok::hash) || PP.getSpelling(Body[1]) != "pragma")
      return;
    std::string Text;
    for (const Token &Word : Body.drop_front(2))
      Text += PP.getSpelling(Word) + " ";
    Token Operator = make(tok::identifier, "_Pragma");
    Operator.setIdentifierInfo(PP.getIdentifierInfo("_Pragma"));
    Token Literal =
        make(tok::string_literal, '"' + Lexer::Stringify(Text) + '"');
    MacroInfo *Macro = PP.AllocateMacroInfo(Name.getLocation());
    Macro->setTokens(
        {Operator, make(tok::l_paren, "("), Literal, make(tok::r_paren, ")")},
        PP.getPreprocessorAllocator());
    Macro->setDefinitionEndLoc(Name.getLocation());
    PP.appendDefMacroDirective(Name.getIdentifierInfo(), Macro);
  }

private:
  Token make(tok::TokenKind Kind, StringRef Spelling) {
    Token Made;
    Made.startToken();
    Made.setKind(Kind);
    PP.CreateString(Spelling, Made);
    return Made;
  }

  Preprocessor &PP;
};

/// Supplies the comma in `asm("..." :: "r"(a) "r"(b))`, as some toolkits'
/// <cuda/barrier> has it.
class OperandCommas {
public:
  explicit OperandCommas(Preprocessor &PP) : PP(PP) {}

  void operator()(const Token &Next) {
    bool FollowsOperand = std::exchange(OperandEnded, false);
    if (Next.is(tok::kw_asm)) {
      Depth = 0;
      InOperands = false;
    } else if (!Depth) {
      return;
    } else if (Next.is(tok::l_paren)) {
      ++*Depth;
    } else if (Next.isOneOf(tok::colon, tok::coloncolon)) {
      InOperands = true;
    } else if (Next.is(tok::r_paren)) {
      OperandEnded = --*Depth == 1 && InOperands;
      if (*Depth <= 0)
        Depth.reset();
    } else if (FollowsOperand && Next.is(tok::string_literal)) {
      PP.EnterToken(Next, /*IsReinject=*/true);
      // This is the token that the parser is about to get.
      auto &Comma = const_cast<Token &>(Next);
      Comma.setKind(tok::comma);
      Comma.setIdentifierInfo(nullptr);
    }
  }

private:
  Preprocessor &PP;
  /// The open parentheses of the `asm` that is being read.
  std::optional<int> Depth;
  bool InOperands = false, OperandEnded = false;
};

} // namespace

void imitateNvcc(Preprocessor &PP) {
  if (llvm::none_of(PP.getPreprocessorOpts().Macros, [](const auto &Macro) {
        return StringRef(Macro.first).split('=').first == "__NVCC__";
      }))
    PP.addPPCallbacks(std::make_unique<NvccMacro>(PP));
  PP.addPPCallbacks(std::make_unique<PragmaMacros>(PP));
  PP.setTokenWatcher(OperandCommas(PP));
  // These choose among nvcc's messages.
  for (StringRef Pragma :
       {"hd_warning_disable", "nv_diag_default", "nv_diag_error",
        "nv_diag_once", "nv_diag_suppress", "nv_diag_warning", "nv_diagnostic",
        "nv_exec_check_disable"})
    PP.AddPragmaHandler(new EmptyPragmaHandler(Pragma));
}

} // namespace ptxforge
