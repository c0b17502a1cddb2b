// A HIP program for clang alone, without ROCm's headers. With no GPU its calls reach the real runtime and fail there.
#include <stdio.h>

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

extern "C" int hipMalloc(void **base, size_t size);
extern "C" int hipGetLastError();
extern "C" int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void *stream = 0);
extern "C" int hipLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared, void *stream);

__attribute__((global)) void fill(float *values) {
    values[__builtin_amdgcn_workitem_id_x()] = 1;
}

int main() {
    float *values = 0;
    printf("hipMalloc: %d\n", hipMalloc((void **)&values, 256));
    void *arguments[] = {&values};
    printf("hipLaunchKernel: %d\n", hipLaunchKernel((const void *)fill, dim3(3, 2), dim3(64), arguments, 0, 0));
}
