use crate::{Error, Layout, Result};
use cudarc::driver::sys::{self, CUtensorMapDataType as Element, CUtensorMapSwizzle as Swizzle};
use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut, SyncOnDrop};

/// What a kernel's `&TensorMap` takes. It borrows its buffer, for launches on one stream.
///
/// ```ignore
/// let layout = Layout::new([rows, columns]).tiles(128, 64);
/// let x_map = TensorMap::reading(&stream, &x, layout)?;
/// let y_map = TensorMap::writing(&stream, &mut y, layout)?;
/// unsafe { kernels.transform(&stream, launch, &x_map, &y_map) }?;
/// drop(y_map);
/// let y = stream.clone_dtoh(&y)?;
/// ```
pub struct TensorMap<'a> {
    pub(crate) bytes: sys::CUtensorMap,
    pub(crate) stream: &'a CudaStream,
    /// Once it is dropped, cudarc knows that the stream's launches until then use the buffer.
    _use: SyncOnDrop<'a>,
}

impl<'a> TensorMap<'a> {
    /// A map for kernels that only load from `buffer`.
    ///
    /// # Errors
    ///
    /// If `layout` breaks a rule of the copy engine or does not fit the buffer, or if the
    /// buffer is of another context than the stream.
    pub fn reading<T, const RANK: usize>(
        stream: &'a CudaStream,
        buffer: &'a impl DevicePtr<T>,
        layout: Layout<RANK>,
    ) -> Result<Self> {
        require_context(stream, buffer.stream())?;
        Self::encode::<T, RANK>(stream, buffer.len(), buffer.device_ptr(stream), layout)
    }

    /// A map for kernels that may also store.
    ///
    /// # Errors
    ///
    /// As for [`reading`](Self::reading).
    pub fn writing<T, const RANK: usize>(
        stream: &'a CudaStream,
        buffer: &'a mut impl DevicePtrMut<T>,
        layout: Layout<RANK>,
    ) -> Result<Self> {
        require_context(stream, buffer.stream())?;
        Self::encode::<T, RANK>(stream, buffer.len(), buffer.device_ptr_mut(stream), layout)
    }

    fn encode<T, const RANK: usize>(
        stream: &'a CudaStream,
        len: usize,
        (address, used): (u64, SyncOnDrop<'a>),
        layout: Layout<RANK>,
    ) -> Result<Self> {
        let tensor = layout
            .describe::<T>(address as usize, len)
            .map_err(|error| Error::Map(error.to_string()))?;
        // Only the size matters to a copy that neither adds nor pads with NaN.
        let element = match tensor.element_bytes {
            1 => Element::CU_TENSOR_MAP_DATA_TYPE_UINT8,
            2 => Element::CU_TENSOR_MAP_DATA_TYPE_UINT16,
            4 => Element::CU_TENSOR_MAP_DATA_TYPE_UINT32,
            _ => Element::CU_TENSOR_MAP_DATA_TYPE_UINT64,
        };
        let swizzle = match tensor.swizzle_bytes {
            0 => Swizzle::CU_TENSOR_MAP_SWIZZLE_NONE,
            32 => Swizzle::CU_TENSOR_MAP_SWIZZLE_32B,
            64 => Swizzle::CU_TENSOR_MAP_SWIZZLE_64B,
            _ => Swizzle::CU_TENSOR_MAP_SWIZZLE_128B,
        };
        let mut bytes = sys::CUtensorMap { opaque: [0; 16] };
        stream.context().bind_to_thread()?;
        // SAFETY: each array has `RANK` numbers, or one fewer for the strides.
        unsafe {
            sys::cuTensorMapEncodeTiled(
                &raw mut bytes,
                element,
                RANK as u32,
                std::ptr::without_provenance_mut(address as usize),
                tensor.sizes.as_ptr(),
                tensor.strides[1..].as_ptr(),
                tensor.boxes.as_ptr(),
                [1; RANK].as_ptr(),
                sys::CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
                swizzle,
                sys::CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                sys::CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
            )
        }
        .result()?;
        Ok(Self {
            bytes,
            stream,
            _use: used,
        })
    }
}

fn require_context(stream: &CudaStream, buffers: &CudaStream) -> Result<()> {
    if stream.context() == buffers.context() {
        return Ok(());
    }
    Err(Error::Map(
        "the buffer is of another context than the stream".into(),
    ))
}
