// What `make gpu-test` and the recorder's benchmark run on a real GPU. The first argument chooses; comments in capitals
// mark the lines that a report must name.
#include <cuda_runtime.h>

#include <cassert>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "gpucrash.h"

static void check(cudaError_t error) {
    if (error != cudaSuccess) {
        std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
        std::exit(1);
    }
}

// The fence keeps the warp alive: with dumps on, a warp that exits right after a bad store can go unnoticed.
__global__ void scatter(float *density, const int *cell) {
    density[cell[threadIdx.x]] = 1;  // SCATTER
    __threadfence_system();
}

__global__ void validate(const int *cell) {
    assert(cell[threadIdx.x] < 64);  // VALIDATE
}

__global__ void spin(const volatile int *cell) {
    while (cell[0] == 0) {}  // SPIN
}

__global__ void empty() {}

static void time_launches(long count) {
    empty<<<1, 1>>>();
    check(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < count; i++)
        empty<<<1, 1>>>();
    check(cudaDeviceSynchronize());
    std::printf("%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

int main(int argc, char *argv[]) {
    const std::string what = argc > 1 ? argv[1] : "clean";
    if (what == "launches" && argc > 2) {
        time_launches(std::atol(argv[2]));
        return 0;
    }
    int host_cell[64] = {0}, *cell;
    float *density;
    host_cell[13] = what == "clean" ? 13 : what == "near" ? 64 : 2000000000;
    check(cudaMalloc(&cell, sizeof host_cell));
    check(cudaMemcpy(cell, host_cell, sizeof host_cell, cudaMemcpyHostToDevice));
    if (what == "pooled")
        check(cudaMallocAsync(&density, 64 * sizeof *density, 0));
    else
        check(cudaMalloc(&density, 64 * sizeof *density));  // DENSITY
    if (what != "unnamed")
        gpucrash_name(density, 64 * sizeof *density, "density");
    if (what == "assert")
        validate<<<1, 64>>>(cell);
    else if (what == "hang")
        spin<<<1, 32>>>(cell);
    else
        scatter<<<1, 64>>>(density, cell);  // LAUNCH
    const cudaError_t result = cudaDeviceSynchronize();  // WAIT
    if (what != "careless")
        check(result);
}
