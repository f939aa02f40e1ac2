// The names by which the linker knows the system under Rust's std, which is in
// runtime/device/rust/std.

#ifndef PTXFORGE_PASSES_UTILS_STDNAMES_H
#define PTXFORGE_PASSES_UTILS_STDNAMES_H

#include "llvm/ADT/StringRef.h"

namespace ptxforge::std_name {

/// Refers to all that the linker may come to call.
inline constexpr llvm::StringLiteral Hooks = "__ptxforge_hooks";
/// The variable through which the host offers its ports.
inline constexpr llvm::StringLiteral Host = "__ptxforge_host";
inline constexpr llvm::StringLiteral RequireHost = "__ptxforge_require_host";
/// The kernel that runs `main`.
inline constexpr llvm::StringLiteral Start = "__ptxforge_start";
/// Defined in a module of tests, which then gets a list of its statics.
inline constexpr llvm::StringLiteral Tests = "__ptxforge_tests";
inline constexpr llvm::StringLiteral Statics = "__ptxforge_statics";
/// Each call of it is a thread, as each thread of a kernel is.
inline constexpr llvm::StringLiteral RunThread = "__ptxforge_run_thread";
inline constexpr llvm::StringLiteral DropLocals = "__ptxforge_drop_locals";

inline constexpr llvm::StringLiteral Allocate = "__ptxforge_allocate";
inline constexpr llvm::StringLiteral Release = "__ptxforge_release";
inline constexpr llvm::StringLiteral PushFrame = "__ptxforge_push_frame";
inline constexpr llvm::StringLiteral PopFrame = "__ptxforge_pop_frame";
inline constexpr llvm::StringLiteral StackFunctions[] = {Allocate, Release,
                                                         PushFrame, PopFrame};

/// A program's, in the place of the driver's.
inline constexpr llvm::StringLiteral Malloc = "__ptxforge_malloc";
inline constexpr llvm::StringLiteral Free = "__ptxforge_free";

inline constexpr llvm::StringLiteral Panic = "__ptxforge_panic";
inline constexpr llvm::StringLiteral StdPanic = "__ptxforge_std_panic";
inline constexpr llvm::StringLiteral UseStdPanic = "__ptxforge_use_std_panic";
inline constexpr llvm::StringLiteral OutOfMemory = "__ptxforge_out_of_memory";
inline constexpr llvm::StringLiteral Abort = "__ptxforge_abort";
inline constexpr llvm::StringLiteral ProcessId = "__ptxforge_process_id";

/// Marks what std and its system define under unmangled names.
inline constexpr llvm::StringLiteral OwnAttribute = "ptxforge-std";

/// rustc's names for two of its hooks, as isRustHook takes them.
inline constexpr llvm::StringLiteral RustPanic = "rust_begin_unwind";
inline constexpr llvm::StringLiteral RustOutOfMemory =
    "__rust_alloc_error_handler";

} // namespace ptxforge::std_name

#endif
