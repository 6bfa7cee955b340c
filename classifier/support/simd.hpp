// Chooses at run time among the copies of a kernel that Highway compiled for each instruction set.
//
// Highway's own dispatch lives in its shared library, which times the clock when it is loaded:
// longer than the whole of a `check`.
#pragma once

#include <array>
#include <cstddef>

// Highway would compile a copy for these too, which nothing here chooses.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL)

namespace nearword {

enum class Simd { baseline, sse4, avx2, avx512 };  // the baseline is scalar on x86, NEON on Arm

inline Simd widest_simd() {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("aes") ||
        !__builtin_cpu_supports("pclmul")) {
        return Simd::baseline;
    }
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2")) {
        return Simd::sse4;
    }
    const bool wide = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq");
    return wide ? Simd::avx512 : Simd::avx2;
#else
    return Simd::baseline;
#endif
}

// Tests lower it, to compare the copies.
inline Simd simd_in_use = widest_simd();

template <class Kernel>
Kernel* chosen_kernel(const std::array<Kernel*, 4>& copies) {
    Kernel* const chosen = copies[static_cast<std::size_t>(simd_in_use)];
    return chosen != nullptr ? chosen : copies.front();
}

}  // namespace nearword

#define NEARWORD_KERNEL(name)                                                      \
    chosen_kernel<decltype(HWY_STATIC_DISPATCH(name))>(                            \
        {&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSE4(name), HWY_CHOOSE_AVX2(name), \
         HWY_CHOOSE_AVX3(name)})
