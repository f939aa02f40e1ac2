#include "driver/runner/Statics.h"

namespace ptxforge {

cuda::Result Statics::save(cuda::Handle Module) {
  struct Entry {
    cuda::Address Where;
    uint64_t Size;
  };
  const cuda::Driver &Cuda = cuda::driver();
  cuda::Address List = 0;
  size_t Size = 0;
  if (cuda::Result Code =
          Cuda.ModuleGetGlobal(&List, &Size, Module, "__ptxforge_statics"))
    return Code == cuda::NotFound ? cuda::Success : Code;
  std::vector<Entry> Entries(Size / sizeof(Entry));
  if (cuda::Result Code =
          Cuda.MemcpyDtoH(Entries.data(), List, Entries.size() * sizeof(Entry)))
    return Code;
  size_t Free = 0, Room = 0;
  if (cuda::Result Code = Cuda.MemGetInfo(&Free, &Room))
    return Code;
  for (auto [Where, Bytes] : Entries) {
    if (Bytes > Room)
      return cuda::InvalidImage;
    Room -= Bytes;
    std::string &Value =
        Values.emplace_back(Where, std::string(Bytes, 0)).second;
    if (cuda::Result Code = Cuda.MemcpyDtoH(Value.data(), Where, Bytes))
      return Code;
  }
  return cuda::Success;
}

cuda::Result Statics::restore() const {
  for (const auto &[Where, Value] : Values)
    if (cuda::Result Code =
            cuda::driver().MemcpyHtoD(Where, Value.data(), Value.size()))
      return Code;
  return cuda::Success;
}

} // namespace ptxforge
