"""As much of CuPy as launches use, over the CPU driver, whose memory is the host's."""

from types import SimpleNamespace

import numpy
from cuda.bindings import driver

dtype = numpy.dtype
stream = SimpleNamespace(ptr=0)
cuda = SimpleNamespace(get_current_stream=lambda device: stream)


class ndarray:
    def __init__(self, values):
        self.values, self.device = values, SimpleNamespace(id=0)
        self.data = SimpleNamespace(
            ptr=values.ctypes.data if values.size else 0, device_id=0
        )
        self._c_contiguous = values.flags.c_contiguous
        for name in "dtype", "flags", "ndim", "shape", "size", "strides":
            setattr(self, name, getattr(values, name))

    def __getitem__(self, index):
        return ndarray(self.values[index])

    @property
    def T(self):
        return ndarray(self.values.T)


def array(values, dtype):
    return ndarray(numpy.array(values, dtype))


def asnumpy(array):
    driver.cuCtxSynchronize()
    return array.values
