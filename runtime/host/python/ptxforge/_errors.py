class CompileError(Exception):
    """ptxcc has failed, with these messages."""


class CompileWarning(UserWarning):
    """What ptxcc said of sources that it did compile."""


class CudaError(RuntimeError):
    """An error of the CUDA driver."""


class KernelError(CudaError):
    """A kernel has ended the program. CUDA fails every later call on its GPU."""


class Panic(KernelError):
    """A kernel has panicked, with this place and message."""
