// A real Kokkos program on the host. With an argument it ends as ROCm would after a fault in the view "atom:x".
#include <Kokkos_Core.hpp>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

int main(int argc, char *argv[]) {
    Kokkos::ScopeGuard kokkos(argc, argv);
    { Kokkos::View<int *> scratch("scratch", 10); }
    Kokkos::Profiling::pushRegion("forces");
    Kokkos::View<double *> x("atom:x", 4096);
    Kokkos::parallel_for("PairForce", 4096, KOKKOS_LAMBDA(int i) { x(i) = i; });
    double sum = 0;
    Kokkos::parallel_reduce("Energy", 4096, KOKKOS_LAMBDA(int i, double &part) { part += x(i); }, sum);
    Kokkos::Profiling::popRegion();
    std::printf("data %p\nsum %.0f\n", static_cast<void *>(x.data()), sum);
    std::fflush(stdout);
    if (argc > 1) {
        const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(&x(2048)) / 4096 * 4096;
        std::fprintf(stderr, "Memory access fault by GPU node-2 (Agent handle: 0x55d0c8a0) on address %#lx. Reason: Unknown.\n", page);
        std::abort();
    }
}
