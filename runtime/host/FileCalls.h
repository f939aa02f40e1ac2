// The calls on files and folders.

#ifndef PTXFORGE_RUNTIME_HOST_FILECALLS_H
#define PTXFORGE_RUNTIME_HOST_FILECALLS_H

#include "runtime/host/Exchange.h"
#include <dirent.h>
#include <vector>

namespace ptxforge::host {

/// The device knows a file by a handle of this table, so it reaches none of the
/// launcher's descriptors but the three standard streams.
class FileCalls {
public:
  FileCalls();
  FileCalls(const FileCalls &) = delete;
  FileCalls &operator=(const FileCalls &) = delete;
  ~FileCalls();

  /// The result, or minus an errno, or NotYet.
  int64_t serve(Exchange &X);

private:
  struct OpenFile {
    /// Negative in a free place.
    int Descriptor = -1;
    /// If it is being read as a folder. That then owns the descriptor.
    DIR *Folder = nullptr;
    /// Whether it is the launcher's, and stays open.
    bool IsLent = false;

    void close();
  };

  int64_t add(OpenFile File);
  int64_t onHandle(Exchange &X, OpenFile &File);
  int64_t onPath(Exchange &X, const char *Path);

  std::vector<OpenFile> Table;
};

} // namespace ptxforge::host

#endif
