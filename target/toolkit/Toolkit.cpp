#include "target/toolkit/Toolkit.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace ptxforge {

/// The folders that may hold a toolkit, best first.
static std::vector<std::string> usualRoots() {
  std::vector<std::string> Roots;
  auto AddVariable = [&](StringRef Name) {
    std::string Value = sys::Process::GetEnv(Name).value_or("");
    if (!Value.empty())
      Roots.push_back(Value);
  };
  for (StringRef Name : {"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT",
                         "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR"})
    AddVariable(Name);
  SmallString<128> Ptxas;
  if (auto Found = sys::findProgramByName("ptxas");
      Found && !sys::fs::real_path(*Found, Ptxas))
    Roots.emplace_back(sys::path::parent_path(sys::path::parent_path(Ptxas)));
  AddVariable("CONDA_PREFIX");
  Roots.emplace_back("/usr/local/cuda");

  std::vector<std::string> Versioned = listFolder("/usr/local");
  erase_if(Versioned, [](StringRef Path) {
    return !Path.starts_with("/usr/local/cuda-");
  });
  sort(Versioned,
       [](StringRef A, StringRef B) { return A.compare_numeric(B) > 0; });
  append_range(Roots, Versioned);
  append_values(Roots, "/opt/cuda", "/usr/lib/cuda",
                "/usr/lib/nvidia-cuda-toolkit");
  return Roots;
}

std::optional<std::string> Toolkit::find(ArrayRef<StringRef> Names) const {
  for (const std::string &Root :
       CudaPath.empty() ? usualRoots() : std::vector{CudaPath})
    for (StringRef Name : Names)
      if (std::string Path = joinPath(Root, Name); sys::fs::exists(Path))
        return Path;
  return std::nullopt;
}

std::optional<std::string> Toolkit::findLibdevice() const {
  return find({"nvvm/libdevice/libdevice.10.bc", "libdevice/libdevice.10.bc",
               // Debian's, under /usr.
               "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"});
}

std::optional<std::string> Toolkit::findProgram(StringRef Name) const {
  return find({("bin/" + Name).str()});
}

std::optional<std::string> Toolkit::findHeaders() const {
  std::optional<std::string> Header = find(
      {"include/cuda_runtime.h", "targets/x86_64-linux/include/cuda_runtime.h",
       "targets/sbsa-linux/include/cuda_runtime.h"});
  if (!Header)
    return std::nullopt;
  return sys::path::parent_path(*Header).str();
}

std::string Toolkit::advice() const {
  if (!CudaPath.empty())
    return help("--cuda-path is " + printable(CudaPath) +
                "; it should name the top folder of a CUDA toolkit");
  return help("install the CUDA toolkit, or name its folder with --cuda-path "
              "or CUDA_PATH");
}

} // namespace ptxforge
