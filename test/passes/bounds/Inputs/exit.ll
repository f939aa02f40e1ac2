; Ends a thread that has panicked, and leaves the CUDA context usable.
define void @exit_thread() noreturn {
  call void asm sideeffect "exit;", "~{memory}"()
  unreachable
}
