#include "symbolize/owner_table.h"

#include "base/arena.h"

const struct framework frameworks[] = {
    {"Kokkos Kernels", .paths = "KokkosBlas* KokkosSparse* KokkosBatched* KokkosGraph* KokkosKernels_*",
     .names = "KokkosBlas::* KokkosSparse::* KokkosBatched::* KokkosGraph::* KokkosKernels::*",
     .modules = "lib*kokkoskernels*",
     .line_advice = "for source lines, rebuild with line tables (they do not slow the code)",
     .line_command = "cmake -DCMAKE_CXX_FLAGS=-lineinfo ."},
    {"Kokkos", .paths = "Kokkos_* KokkosExp_* desul/ tpls/mdspan/ include/mdspan/ experimental/__p*_bits/",
     .names = "Kokkos::* desul::*", .modules = "lib*kokkos*",
     .bounds_advice = "to stop at the first bad index, configure Kokkos with",
     .bounds_command = "-DKokkos_ENABLE_DEBUG_BOUNDS_CHECK=ON",
     .line_advice = "for source lines, rebuild with line tables (they do not slow the code)",
     .line_command = "cmake -DCMAKE_CXX_FLAGS=-lineinfo ."},
    {"RAJA", .paths = "include/RAJA/", .names = "RAJA::*", .folders = "RAJA/", .modules = "libRAJA*"},
    {"camp", .paths = "include/camp/", .names = "camp::*", .folders = "camp/"},
    {"Umpire", .paths = "include/umpire/ src/umpire/", .names = "umpire::*", .folders = "umpire/",
     .modules = "libumpire*"},
    {"CHAI", .paths = "include/chai/ src/chai/", .names = "chai::*", .folders = "chai/"},
    {"Thrust", .paths = "include/thrust/ cccl/thrust/ thrust/thrust/", .names = "thrust::*", .folders = "thrust/"},
    {"CUB", .paths = "include/cub/ cccl/cub/ cub/cub/", .names = "cub::* at_cuda_detail::cub::*", .folders = "cub/"},
    {"libcu++", .paths = "cuda/std/ cccl/cuda/ include/nv/ include/cuda/__*/",
     .names = "cuda::std::* cuda::__* cuda::ptx::* cuda::atomic* cuda::pipeline* cuda::barrier* cuda::memcpy_async*",
     .folders = "include/cuda/"},
    {"alpaka", .paths = "include/alpaka/", .names = "alpaka::* alpakaGlobal::*", .folders = "alpaka/"},
    {"mallocMC", .paths = "include/mallocMC/", .names = "mallocMC::*"},
    {"Warp", .paths = "warp/native/ warp/_src/ *-packages/warp/", .names = "wp::*", .modules = "warp.so warp-clang.so",
     .line_advice = "for source lines, set this before the kernels are defined",
     .line_command = "wp.config.lineinfo = True", .bounds_advice = "Warp's debug mode checks every index; set",
     .bounds_command = "wp.config.mode = \"debug\""},
    {"PyTorch",
     .paths = "aten/src/ATen/ aten/src/THC*/ include/ATen/ c10/ torch/include/ torch/csrc/ *-packages/torch/ "
              "torch/lib/THC*/ torch/_inductor/ torch/_dynamo/ torch/nn/ torch/cuda/ torch/autograd/ torchinductor_*/",
     .names = "at::* c10::* c10d::* torch::* triton_poi_* triton_red_* triton_per_* triton_tem_*", .folders = "ATen/",
     .modules = "libtorch* libc10*",
     .line_advice = "to make the Python traceback stop at the operation that failed, rerun with",
     .line_command = "CUDA_LAUNCH_BLOCKING=1"},
    {"Triton", .paths = "triton/language/ *-packages/triton/", .modules = "__triton_launcher*",
     .line_advice = "for source lines, rerun with Triton's line tables on",
     .line_command = "TRITON_DISABLE_LINE_INFO=0"},
    {"CuPy", .paths = "cupy/_core/ cupy/carray.cuh *-packages/cupy*/ cupy_backends/ cupy/cuda/",
     .names = "cupy_* CArray::* CIndexer::*",
     .line_advice = "for source lines, compile CuPy's kernels with line tables and keep their source",
     .line_command = "CUPY_CUDA_COMPILE_WITH_DEBUG=1 CUPY_CACHE_SAVE_CUDA_SOURCE=1"},
    {"Numba", .paths = "numba/cuda/ numba_cuda/ *-packages/numba/", .names = "numba::*",
     .line_advice = "for source lines, compile the kernel with", .line_command = "@cuda.jit(lineinfo=True)"},
    {"JAX", .paths = "*-packages/jax*/ jax/_src/ external/xla/", .names = "xla::* stream_executor::*"},
    {"AMReX", .paths = "AMReX_* AMReX.*", .names = "amrex::*", .modules = "libamrex*",
     .line_advice = "for source lines, configure AMReX with line tables",
     .line_command = "cmake -DAMReX_CUDA_SHOW_LINENUMBERS=ON ."},
    {"CUTLASS", .paths = "include/cutlass/ include/cute/", .names = "cutlass::* cute::*", .folders = "cutlass/ cute/"},
    {"rocPRIM", .paths = "include/rocprim/", .names = "rocprim::*", .folders = "rocprim/"},
    {"hipCUB", .paths = "include/hipcub/", .names = "hipcub::*", .folders = "hipcub/"},
    {"HIP",
     .paths = "include/hip/ amd_detail/ __clang_hip_* ockl/ ocml/ amd_hip_*.h amd_device_functions.h "
              "hipamd/ rocclr/ ROCR-Runtime/",
     .names = "__ockl_* __ocml_* __hip_* __amd_rocclr_* llvm::omp::* __tgt_*",
     .modules = "libamdhip64* libhsa* librocm* libomptarget*", .host_names = "hip[A-Z]* hsa_*"},
    {"CUDA",
     .paths = "targets/*-linux/include/ include/crt/ cooperative_groups* cooperative_groups/ device_atomic_functions.* "
              "device_functions.* sm_[0-9][0-9]_* sm_[0-9][0-9][0-9]_* cuda_fp[0-9]*.* cuda_bf16.* cuda_pipeline*.h "
              "cuda_awbarrier*.h cuda_runtime.h cuda_runtime_api.h cuda/include/ cuda-[0-9]*/include/ "
              "CUDA/v[0-9]*/include/ tmpxft_* *.cudafe1.stub.c nvcc_internal_* __nv_nvrtc_builtin_header.h",
     .names = "atomicAdd* atomicSub* atomicExch* atomicMin* atomicMax* atomicInc* atomicDec* atomicCAS* atomicAnd* "
              "atomicOr atomicOr_* atomicXor* __[iufd]Atomic* __[iu]llAtomic* __assertfail __assert_fail __nv_* "
              "__internal_* __cuda* __ldg __syncthreads* __syncwarp __shfl* __trap __device_stub_* "
              "__wrapper__device_stub_* cooperative_groups::* nvcuda::* "
              "memcpyDtoD[23]D* memcpy[AD][23]Dto* memcpy128* memcpy*_post* memset8 memset32 *Aligned_[AD]to[AD]*surf "
              "membar_war*",
     .modules = "libcuda.so* libcudart* libcublas* libcudnn* libcufft* libcusparse* libcusolver* libcurand* libnccl* "
                "libcupti* libnv* libsanitizer-* nvcuda*.dll cudart*.dll",
     .host_names = "cuda[A-Z]* cu[A-Z]* cudart::* __cudart* libcudart_static_*"},
    {"ggml", .paths = "ggml-cuda/ ggml-cuda.cu ggml/src/", .names = "ggml_*", .modules = "libggml*"},
    {"TensorFlow", .paths = "*-packages/tensorflow/ *-packages/keras/ tensorflow/core/ tensorflow/stream_executor/",
     .names = "tensorflow::*", .modules = "libtensorflow*"},
    {"Transformers", .paths = "*-packages/transformers/"},
    {"vLLM", .paths = "*-packages/vllm/", .names = "vllm::*"},
    {"Julia", .paths = ".julia/packages/ julia/stdlib/"},
    {"system",
     .paths = "include/c++/ sysdeps/ csu/ nptl/ /usr/include/*.h *-packages/_pytest/ *-packages/pluggy/ "
              "*-packages/IPython/ *-packages/ipykernel/ compiler-rt/ catch.hpp catch2/ gtest/ googletest/",
     .names = "std::* __gnu_cxx::* __pstl::* Catch::* testing::*", .folders = "bits/",
     .modules = "libc.so* libc-[0-9]* libstdc++* libgcc_s* libpthread* ld-linux* libdl.so* libgomp* libffi* libpython* "
                "python python[0-9]* _ctypes* KERNEL32.* ntdll.* libgpucrash* "
                "*.cpython-*.so",
     .host_names = "_start __libc_* start_thread clone clone3 __clone* _Py* Py[A-Z]*"},
};

const size_t framework_count = COUNT_OF(frameworks);
