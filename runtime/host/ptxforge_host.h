/* Serves the calls that Rust's std makes from a GPU to the host: output, files,
 * arguments, the environment, the time and randomness. It also tells the
 * launcher of a panic, with std or without.
 *
 * A launcher attaches once it has loaded a module, and then launches and waits
 * as usual. A thread of this library answers the calls meanwhile. Link with
 * -lptxforge_host; the CUDA driver is loaded at run time. */

#ifndef PTXFORGE_HOST_H
#define PTXFORGE_HOST_H

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct ptxforge_host;

/* Starts serving `Module`, a CUmodule of the current context, which must have
 * no kernel running. `Arguments` ends with a null pointer, and is what
 * std::env::args gives; it may be null. The module gets a copy of the
 * environment. The context's stack limit is raised if it is too low for std.
 *
 * A module that uses nothing of std may be attached too, to learn of its
 * panics. That takes no thread, and changes no limit. On failure the result is
 * null, and ptxforge_host_error says why. */
struct ptxforge_host *ptxforge_host_attach(void *Module,
                                           const char *const *Arguments);

/* Why this thread's last ptxforge_host_attach failed. */
const char *ptxforge_host_error(void);

/* Stops serving, and closes the module's files. Call it with the same context
 * current, once no kernel of the module runs, and before unloading it. */
void ptxforge_host_detach(struct ptxforge_host *Host);

enum ptxforge_ending_kind {
  PTXFORGE_RUNNING,
  /* `main` returned `number`, and no other thread was running. */
  PTXFORGE_RETURNED,
  /* std::process::exit, with `number`. */
  PTXFORGE_EXITED,
  /* With `message`, which has been printed. Unless the kernel calls the host,
   * that is the whole line, with the thread and the place. */
  PTXFORGE_PANICKED,
  PTXFORGE_ABORTED,
  /* The heap had no `number` bytes. */
  PTXFORGE_OUT_OF_MEMORY
};

struct ptxforge_ending {
  enum ptxforge_ending_kind kind;
  long long number;
  /* UTF-8, not terminated. It lasts until ptxforge_host_detach. */
  const char *message;
  unsigned long length;
};

/* How the module's code has ended, if it has. That fails a kernel's launch, and
 * no further call is served. Any thread may ask at any time. */
struct ptxforge_ending ptxforge_host_ending(const struct ptxforge_host *Host);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
