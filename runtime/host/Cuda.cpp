#include "runtime/host/Cuda.h"
#include <dlfcn.h>

namespace ptxforge::cuda {

static Driver load() {
  Driver Loaded;
  void *Library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!Library) {
    Loaded.Problem = dlerror();
    return Loaded;
  }
  auto Find = [&]<typename Function>(Function &Pointer, const char *Symbol) {
    Pointer = reinterpret_cast<Function>(dlsym(Library, Symbol));
    if (!Pointer)
      Loaded.Problem = std::string("libcuda.so.1 lacks ") + Symbol;
  };
#define PTXFORGE_FIND(NAME, SUFFIX, ...) Find(Loaded.NAME, "cu" #NAME #SUFFIX);
  PTXFORGE_CUDA_FUNCTIONS(PTXFORGE_FIND)
#undef PTXFORGE_FIND
  return Loaded;
}

const Driver &driver() {
  static const Driver Loaded = load();
  return Loaded;
}

std::string Driver::describe(Result Code) const {
  const char *Text = nullptr;
  GetErrorString(Code, &Text);
  return (Text ? Text : "unknown error") +
         (" (CUDA error " + std::to_string(Code) + ")");
}

} // namespace ptxforge::cuda
