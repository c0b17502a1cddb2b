#include "symbolize/owner.h"
#include "tests/support/testing.h"

static const char *owner(const struct owner_rules *rules, const char *file, const char *function) {
    return owner_of(test_arena(), rules, &(struct frame){function, file});
}

TEST(the_file_decides_before_the_name) {
    static const char *const rows[][3] = {
        {"/opt/kokkos/include/Cuda/Kokkos_Cuda_Parallel.hpp", "exec", "Kokkos"},
        {"/usr/local/cuda/include/cccl/thrust/for_each.h", "thrust::for_each", "Thrust"},
        {"/app/deposit.cu", "cub::detail::op_wrapper_t<int>::operator()(int)", "user"},
        {"/home/me/kokkos-tutorial/thrust/main.cpp", "Force::operator()(int) const", "user"},
        {"agent_for.cuh", "cub::CUB_300001_SM_900::detail::consume_tile()", "CUB"},
        {"/venv/lib/python3.12/site-packages/warp/native/array.h", "wp::index", "Warp"},
        {"/app/model.py", "forward", "user"},
        {NULL, "void at::native::indexSelectSmallIndex<float>(int)", "PyTorch"},
        {NULL, "__iAtomicAdd", "CUDA"},
        {NULL, "scatter(float*)", "user"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(owner(&(struct owner_rules){0}, rows[i][0], rows[i][1]), rows[i][2]);
    assert_null(owner(&(struct owner_rules){0}, NULL, NULL));
}

TEST(the_users_rules_come_first) {
    struct owner_rules rules = {0};
    VEC_PUSH(test_arena(), &rules.user, "Kokkos_Mine.hpp");
    VEC_PUSH(test_arena(), &rules.framework, "util::*");
    assert_string_equal(owner(&rules, "/src/Kokkos_Mine.hpp", "f"), "user");
    assert_string_equal(owner(&rules, "/src/span.hpp", "util::span<int>::at(int)"), "framework");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_file_decides_before_the_name),
        cmocka_unit_test(the_users_rules_come_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
