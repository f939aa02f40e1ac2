// What the device and the host say to each other. The other half is
// runtime/device/rust/std/system/protocol.rs; a change to either needs a new
// ProtocolVersion.
//
// A port has one request at a time. The device fills it in, and writes its
// number last. The host does the work, fills in the answer, and writes that
// same number last. Neither side writes what the other does, but for the data.

#ifndef PTXFORGE_RUNTIME_HOST_PROTOCOL_H
#define PTXFORGE_RUNTIME_HOST_PROTOCOL_H

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace ptxforge::host {

inline constexpr uint32_t ProtocolVersion = 1;
inline constexpr size_t PortCount = 64;
inline constexpr size_t PortBytes = 16 << 10;
inline constexpr size_t MaxSkew = 15;

/// The module's variable of this name.
inline constexpr const char *LinkName = "__ptxforge_host";
struct Link {
  uint32_t Version;
  /// The address on the device of the host's ports.
  uint64_t Memory;
};

/// A Link too, but to a PanicRecord. A module has it if it can panic without
/// std. The other half is runtime/device/rust/ptxforge/src/panic.rs.
inline constexpr const char *PanicLinkName = "__ptxforge_panics";
struct PanicRecord {
  /// Written last, and once.
  std::atomic<uint32_t> Length;
  char Text[1024];
};

/// A and B are the arguments. A "text" is answered from byte B on, and the
/// result is its whole length.
enum class Call : uint32_t { // NOLINT(performance-enum-size): it is the
                             // device's.
  End = 1,     ///< A is a ptxforge_ending_kind, B its number; data its message.
  Argument,    ///< The text of argument A.
  Variable,    ///< The text of the variable that the data names.
  VariableAt,  ///< The text of the name, or for an odd A the value, of A / 2.
  SetVariable, ///< A bytes of name, then more of the value; B is a Change.
  ProcessId,
  Time,      ///< Nanoseconds since 1970.
  Random,    ///< A bytes.
  ErrorText, ///< The text of errno A.
  Open,      ///< The path in the data, with the OpenOptions A; a handle.
  Close,     ///< Of handle A, as are those up to SetFileWritable.
  Read,      ///< At most B bytes.
  Write,     ///< The data.
  Seek,      ///< By B, from where the one byte of data says.
  Truncate,  ///< To B bytes.
  Sync,
  Duplicate, ///< A handle.
  IsTerminal,
  FileStatus,      ///< A Status.
  SetFileWritable, ///< If B is not 0.
  Status,          ///< Of the path in the data, as are all below.
  SetWritable,     ///< If A is not 0.
  Remove,
  Rename,       ///< The first A bytes of data are the old path.
  Copy,         ///< Likewise; the result is the size.
  Canonicalize, ///< A text.
  MakeFolder,
  RemoveFolder,
  RemoveTree,
  OpenFolder, ///< A handle.
  ReadFolder, ///< The next FolderEntry of handle A; the result is 0 at the end.
  WorkingFolder, ///< A text.
  ChangeFolder,
};

enum class Change : uint8_t { Remove, Clear, Append };

enum OpenOptions : uint8_t {
  OpenRead = 1,
  OpenWrite = 2,
  OpenAppend = 4,
  OpenTruncate = 8,
  OpenCreate = 16,
  OpenCreateNew = 32,
};

struct Port {
  alignas(128) std::atomic<uint32_t> Asked;
  Call What;
  uint64_t A, B;
  uint32_t Length;
  /// Where in the data the request starts, and the answer is to.
  uint8_t Skew, AnswerSkew;

  alignas(128) std::atomic<uint32_t> Answered;
  uint32_t AnswerLength;
  /// If negative, an errno.
  int64_t Result;

  alignas(128) char Data[PortBytes + MaxSkew];
};

/// All zeros if it is not known.
struct FileTime {
  uint64_t Nanoseconds;
  /// Since 1970, plus 2^63.
  uint64_t Seconds;
};

struct alignas(16) FileStatus {
  FileTime Modified, Accessed, Created;
  uint64_t Size;
  /// 1 for reading, and 2 for writing.
  uint64_t Permissions;
  /// 1 for a file, 2 for a folder, else 0.
  uint8_t Kind;
};

struct FolderEntry {
  FileStatus Status;
  uint16_t Length;
  char Name[766];
};

} // namespace ptxforge::host

#endif
