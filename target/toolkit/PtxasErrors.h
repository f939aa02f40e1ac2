#ifndef PTXFORGE_TARGET_TOOLKIT_PTXASERRORS_H
#define PTXFORGE_TARGET_TOOLKIT_PTXASERRORS_H

#include "llvm/Support/Error.h"
#include <string>

namespace ptxforge {

/// Finds in the source the lines of PTX that ptxas complains of.
class PtxLines {
public:
  explicit PtxLines(llvm::StringRef Ptx) : Ptx(Ptx) {}

  /// Notes for \p Message, which is a line of the log. Empty unless it is about
  /// inline PTX that had none so far.
  std::string describe(llvm::StringRef Message);
  /// Whether some of that had no line info.
  bool lackedLines() const { return LackedLines; }

private:
  std::string placeOf(llvm::StringRef Before) const;

  llvm::StringRef Ptx;
  size_t LastDescribed = 0, Described = 0;
  bool LackedLines = false;
};

/// ptxas has refused inline PTX, whose place line info would tell.
class UnplacedPtxError
    : public llvm::ErrorInfo<UnplacedPtxError, llvm::StringError> {
public:
  explicit UnplacedPtxError(const llvm::Twine &Message)
      : ErrorInfo(Message, llvm::inconvertibleErrorCode()) {}
  static char ID;
};

} // namespace ptxforge

#endif
