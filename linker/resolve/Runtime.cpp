#include "linker/resolve/Runtime.h"
#include "linker/resolve/Builtins.h"
#include "passes/utils/RuntimeNames.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "target/toolkit/Toolkit.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace ptxforge {

const InputFile *Runtime::libdevice() {
  if (std::exchange(Searched, true))
    return LibdeviceBuffer ? &Libdevice : nullptr;
  Toolkit Cuda(C.CudaPath);
  std::optional<std::string> Path = Cuda.findLibdevice();
  if (!Path && C.Math == MathLibrary::Libdevice)
    Diag.error("--math=libdevice is given, but libdevice was not found" +
               Cuda.advice());
  if (!Path || !Diag.expect(readFile(*Path).moveInto(LibdeviceBuffer)))
    return nullptr;
  LibdevicePath = *Path;
  Diag.log("libdevice is " + printable(*Path));
  Libdevice = {printable(*Path), LibdeviceBuffer->getBuffer(), true};
  return &Libdevice;
}

static bool hasFastVersion(StringRef Name) {
  return is_contained<StringRef>({"cosf", "exp10f", "expf", "log10f", "log2f",
                                  "logf", "powf", "sincosf", "sinf", "tanf"},
                                 Name);
}

Runtime::Definition Runtime::find(StringRef Name) {
  bool IsMath = isMathFunction(Name) && C.Math != MathLibrary::Builtins;
  if (IsMath || Name.starts_with("__nv_")) {
    if (const InputFile *File = libdevice()) {
      if (Used == MathLibrary::Auto)
        Used = MathLibrary::Libdevice;
      Name.consume_front("__nv_");
      bool Fast = C.Passes.FastMath && hasFastVersion(Name);
      return {File, ((Fast ? "__nv_fast_" : "__nv_") + Name).str()};
    }
  }
  std::string Text = builtinDefinition(Name);
  if (Text.empty())
    return {};
  auto &[Kept, File] = Builtins.emplace_back(std::move(Text), InputFile());
  File = {"built in", Kept, true};
  return {&File, Name.str()};
}

MathLibrary Runtime::mathLibrary() const {
  return C.Math == MathLibrary::Auto ? Used : C.Math;
}

} // namespace ptxforge
