#include "runtime/host/Exchange.h"
#include <algorithm>
#include <bit>
#include <cstring>

namespace ptxforge::host {

/// The length of the character that \p Bytes start with, or 0 if it is none.
static size_t characterLength(std::string_view Bytes) {
  constexpr char32_t Least[] = {0, 0, 0x80, 0x800, 0x10000};
  auto First = static_cast<unsigned char>(Bytes.front());
  size_t Length = std::countl_one(First);
  if (Length == 0)
    return 1;
  if (Length == 1 || Length > 4 || Length > Bytes.size())
    return 0;
  char32_t Code = First & (0x7f >> Length);
  for (unsigned char Next : Bytes.substr(1, Length - 1)) {
    if (std::countl_one(Next) != 1)
      return 0;
    Code = Code << 6 | (Next & 0x3f);
  }
  bool IsSurrogate = Code >= 0xd800 && Code < 0xe000;
  return Code < Least[Length] || Code > 0x10ffff || IsSurrogate ? 0 : Length;
}

std::string toUtf8(std::string_view Bytes) {
  std::string Text;
  while (!Bytes.empty()) {
    size_t Length = characterLength(Bytes);
    Text += Length ? Bytes.substr(0, Length) : "\xef\xbf\xbd";
    Bytes.remove_prefix(std::max<size_t>(Length, 1));
  }
  return Text;
}

void Exchange::answerBytes(const void *Bytes, size_t Size) {
  Length = std::min(Size, Room.size());
  std::memcpy(Room.data(), Bytes, Length);
}

int64_t Exchange::answerText(std::string_view Text) {
  std::string Whole = toUtf8(Text);
  size_t From = std::min<uint64_t>(B, Whole.size());
  answerBytes(Whole.data() + From, Whole.size() - From);
  return static_cast<int64_t>(Whole.size());
}

} // namespace ptxforge::host
