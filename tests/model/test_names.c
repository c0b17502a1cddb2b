#include "model/identity.h"
#include "model/names.h"
#include "tests/support/testing.h"

TEST(spellings_of_one_function_are_normalised_alike) {
    static const char *const rows[][2] = {
        {"void cub::CUB_300001_SM_900::detail::f<int, 3>(int*)", "cub::detail::f"},
        {"_INTERNAL_ccd701b_9_a_cu_12::Field::at(int) const", "Field::at"},
        {"main::{lambda(int)#2}::operator()(int) const", "main::{lambda#2}::operator()"},
        {"main::[lambda(int) (instance 2)]::operator ()(int) const", "main::{lambda#2}::operator()"},
        {"bool (anonymous namespace)::operator< <int>(A<int>, A<int>)", "operator<"},
        {"weigh_1a2b3c4d_cuda_kernel_forward", "weigh"},
        {"Patch<float, std::pair<int, lo", "Patch"},
        {"nudge!", "nudge!"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(name_normalize(test_arena(), rows[i][0]), rows[i][1]);
}

TEST(kernels_read_in_their_users_terms) {
    static const char *const rows[][2] = {
        {"void Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<PairForce<double>, "
         "Kokkos::RangePolicy<>, Kokkos::Cuda> >(int)",
         "Kokkos parallel_for of PairForce"},
        {"void RAJA::policy::cuda::forall_cuda_kernel<256ul, long, step(int)::{lambda(int)#1}>(long)",
         "RAJA forall of lambda 1 in step"},
        {"void amrex::launch_global<256, __nv_dl_wrapper_t<__nv_dl_tag<void (*)(), &(advance), 3u>, int> >(int)",
         "AMReX launch of lambda 3 in advance"},
        {"void thrust::kernel<thrust::zip<First, Second> >(int)", "Thrust kernel"},
        {"void scatter<float>(float*)", "scatter"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(name_of_kernel(test_arena(), rows[i][0]), rows[i][1]);
}

static const char *signature(enum kind kind, const char *file, uint32_t line, const char *function) {
    return incident_signature(test_arena(), &(struct incident){.kind = kind, .location = {file, line, function}}, NULL);
}

TEST(a_signature_follows_the_bug_and_not_the_build) {
    const char *first = signature(KIND_ASSERT, "/a/pair.cu", 10, "void force<float>(int)");
    assert_string_equal(first, signature(KIND_ASSERT, "pair.cu", 99, "force"));
    assert_string_not_equal(first, signature(KIND_TRAP, "pair.cu", 10, "force"));
    assert_string_not_equal(first, signature(KIND_ASSERT, "bond.cu", 10, "force"));
    /* Databases hold this value: it may change only with the version. */
    assert_string_equal(first, "v1:ac065ebe77e19681");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_of_one_function_are_normalised_alike),
        cmocka_unit_test(kernels_read_in_their_users_terms),
        cmocka_unit_test(a_signature_follows_the_bug_and_not_the_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
