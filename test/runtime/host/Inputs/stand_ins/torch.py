"""As much of PyTorch as launches use, over the CPU driver, whose memory is the host's."""

from types import SimpleNamespace

import numpy
from cuda.bindings import driver

strided = "torch.strided"
# By GPU.
streams = [0, 0]
cuda = SimpleNamespace(
    current_stream=lambda device: SimpleNamespace(cuda_stream=streams[device])
)
_C = SimpleNamespace(_cuda_getCurrentRawStream=streams.__getitem__)


class dtype(str):
    @property
    def itemsize(self):
        return numpy.dtype(self.removeprefix("torch.")).itemsize


NAMES = "float32", "float64", "int16", "int32", "uint8", "uint32", "uint64"
DTYPES = {name: dtype(f"torch.{name}") for name in NAMES}
globals().update(DTYPES)


class Tensor:
    layout = strided

    def __init__(self, values, device):
        self.values, self.device, self.is_cuda = values, device, device >= 0
        self.shape, self.ndim = values.shape, values.ndim
        self.dtype, self.address = DTYPES[values.dtype.name], values.ctypes.data
        self.dense = values.flags.c_contiguous

    def __getitem__(self, index):
        return Tensor(self.values[index], self.device)

    @property
    def T(self):
        return Tensor(self.values.T, self.device)

    def data_ptr(self):
        return self.address if self.values.size else 0

    def get_device(self):
        return self.device

    def is_contiguous(self):
        return self.dense

    def stride(self):
        return tuple(stride // self.values.itemsize for stride in self.values.strides)

    def is_conj(self):
        return False

    is_neg = is_conj

    def numel(self):
        return self.values.size

    def cpu(self):
        driver.cuCtxSynchronize()
        return Tensor(self.values, -1)

    def numpy(self):
        return self.values


def tensor(values, dtype, device):
    values = numpy.array(values, dtype.removeprefix("torch."))
    return Tensor(values, 0 if device == "cuda" else device)
