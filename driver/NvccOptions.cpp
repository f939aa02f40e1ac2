// Those of nvcc's options that are more than another name for one of ours.

#include "driver/NvccOptions.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace llvm::opt;

namespace ptxforge {
namespace {

struct Translation {
  const ArgList &Args;
  StringSaver &Saver;
  Diagnostics &Diag;
  SmallVector<const char *> Words = {};
  SmallVector<StringRef> Gpus = {};

  void add(const Twine &Word) { Words.push_back(Saver.save(Word).data()); }
  bool isTrue(const Arg &A);
  void readGencode(const Arg &A);
  void readHostOptions(StringRef List);
  void readPrecision(OptionId Id, bool UnderFastMath);
  bool translate(const Arg &A);
};

} // namespace

static constexpr StringLiteral ListSigns = ",[]\"\\ ";

bool Translation::isTrue(const Arg &A) {
  if (!A.containsValue("true") && !A.containsValue("false"))
    Diag.error("bad value in '" + printable(A.getAsString(Args)) +
               "': expected true or false");
  return A.containsValue("true");
}

/// arch=compute_80,code=sm_80, where the code may be a list.
void Translation::readGencode(const Arg &A) {
  auto [Arch, Code] = StringRef(A.getValue()).split(",code=");
  if (!Arch.consume_front("arch=") || Code.empty())
    return Diag.error("bad value in '" + printable(A.getAsString(Args)) +
                      "': expected arch=compute_NN,code=sm_NN");
  SplitString(Code.contains("lto_") ? Arch : Code, Gpus, ListSigns);
}

/// nvcc's host compiler also preprocesses the device code.
void Translation::readHostOptions(StringRef List) {
  SmallVector<StringRef> Options;
  SplitString(List, Options, ", ");
  for (StringRef Option : Options)
    if (Option.size() > 2 &&
        is_contained({"-D", "-U", "-I"}, Option.take_front(2)))
      add(Option);
}

/// --fast-math is one setting here, of which no part can be taken back.
void Translation::readPrecision(OptionId Id, bool UnderFastMath) {
  const Arg *A = Args.getLastArg(Id);
  if (A && isTrue(*A) != UnderFastMath && Args.hasArg(OPT_fast_math))
    Diag.error("'" + printable(A->getAsString(Args)) +
               "' cannot be combined with fast math" +
               help("drop one of the two"));
}

/// False if \p A is to stay as it is.
bool Translation::translate(const Arg &A) {
  switch (A.getOption().getID()) {
  case OPT_fmad:
    add(isTrue(A) ? "--fp-contract=fast" : "--fp-contract=off");
    return true;
  case OPT_ftz_eq:
    if (isTrue(A) && &A == Args.getLastArg(OPT_ftz_eq))
      add("--ftz");
    return true;
  case OPT_gencode:
    readGencode(A);
    return true;
  case OPT_gpu_code:
    SplitString(A.getValue(), Gpus, ListSigns);
    return true;
  case OPT_target_cpu:
    // Beside -code it names only the GPU that the source is compiled for.
    if (Args.hasArg(OPT_gencode) && !Args.hasArg(OPT_gpu_code))
      Gpus.push_back(A.getValue());
    return Args.hasArg(OPT_gencode, OPT_gpu_code);
  case OPT_Xcompiler:
    readHostOptions(A.getValue());
    return true;
  case OPT_device_debug:
    append_values(Words, "-g", "-O0", "-D__CUDACC_DEBUG__");
    return true;
  case OPT_O:
    // nvcc's is for host code.
    return Args.hasArg(OPT_device_debug);
  case OPT_forward_unknown:
  case OPT_UNKNOWN:
    return true;
  case OPT_threads:
    // All cores, which is the default.
    return A.containsValue("0");
  default:
    return A.getOption().matches(OPT_NoEffect);
  }
}

/// nvcc's -Werror takes a list of these. Clang knows some by the same name.
static constexpr StringLiteral ClangsKinds[] = {"deprecated-declarations",
                                                "reorder"};
static bool areWarningKinds(StringRef List) {
  return all_of(split(List, ','), [](StringRef Kind) {
    return is_contained(ClangsKinds, Kind) ||
           is_contained({"all-warnings", "cross-execution-space-call",
                         "default-stream-launch", "ext-lambda-captures-this",
                         "missing-launch-bounds"},
                        Kind);
  });
}

SmallVector<const char *> respellNvccWords(ArrayRef<const char *> Words,
                                           StringSaver &Saver) {
  SmallVector<const char *> Result;
  while (!Words.empty() && StringRef(Words.front()) != "--") {
    StringRef Word = Words.front();
    auto [Name, Value] = Word.split('=');
    bool IsApart = Name == Word && Words.size() > 1;
    if (IsApart)
      Value = Words[1];
    if (Name.starts_with("--"))
      Name = Name.drop_front();
    if (Name == "-options-file" || Name == "-optf") {
      for (StringRef File : split(Value, ','))
        Result.push_back(Saver.save("@" + File).data());
    } else if (Name == "-Werror" && areWarningKinds(Value)) {
      for (StringRef Kind : split(Value, ','))
        if (Kind == "all-warnings")
          Result.push_back("-Werror");
        else if (is_contained(ClangsKinds, Kind))
          Result.push_back(Saver.save("-Werror=" + Kind).data());
    } else if (Name == "-ftz" && (Value == "true" || Value == "false")) {
      Result.push_back(Saver.save("-ftz=" + Value).data());
    } else {
      IsApart = false;
      Result.push_back(Word.data());
    }
    Words = Words.drop_front(IsApart ? 2 : 1);
  }
  append_range(Result, Words);
  return Result;
}

SmallVector<const char *> translateNvccOptions(const InputArgList &Args,
                                               StringSaver &Saver,
                                               Diagnostics &Diag) {
  Translation T{Args, Saver, Diag};
  T.readPrecision(OPT_ftz_eq, /*UnderFastMath=*/true);
  T.readPrecision(OPT_prec_div, /*UnderFastMath=*/false);
  T.readPrecision(OPT_prec_sqrt, /*UnderFastMath=*/false);

  bool IsReplaced = false;
  auto Next = Args.begin();
  for (unsigned At : seq(Args.getNumInputArgStrings())) {
    StringRef Word = Args.getArgString(At);
    if (Next != Args.end() && (*Next)->getIndex() == At)
      IsReplaced = T.translate(**Next++);
    if (!IsReplaced || Word == "--")
      T.Words.push_back(Word.data());
  }
  if (!T.Gpus.empty())
    T.Words.insert(T.Words.begin(),
                   Saver.save("--target-cpu=" + join(T.Gpus, ",")).data());
  return T.Words;
}

} // namespace ptxforge
