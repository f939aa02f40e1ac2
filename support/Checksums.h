// Tells whether files still hold what they held, mostly without reading them.

#ifndef PTXFORGE_SUPPORT_CHECKSUMS_H
#define PTXFORGE_SUPPORT_CHECKSUMS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <map>
#include <string>

namespace ptxforge {

class Checksums {
public:
  /// None if the file is missing or damaged.
  static std::optional<Checksums> load(llvm::StringRef Path);
  llvm::Error save(const std::string &Path) const;

  /// The checksums that \p Names, relative to \p Folder, have now. A file is
  /// read only if it may differ from what this object knows of it. A folder
  /// counts as the names in it.
  Checksums update(llvm::StringRef Folder,
                   llvm::ArrayRef<std::string> Names) const;

  std::vector<std::string> names() const;
  /// The names whose contents are others in \p Now, or gone.
  std::vector<std::string> changedIn(const Checksums &Now) const;
  /// Stands for all names and contents.
  std::string total() const;

  bool operator==(const Checksums &) const = default;

private:
  struct Sum {
    std::string Stamp, Contents;
    bool operator==(const Sum &) const = default;
  };
  std::map<std::string, Sum> Sums;
};

/// Changes when the file does, or is replaced.
std::string stampOfFile(const std::string &Path);

/// Sixteen hexadecimal digits.
std::string digest(llvm::ArrayRef<std::string> Parts);

} // namespace ptxforge

#endif
