// Tells a wheel which of its two solvers this processor can run. It is compiled for any x86-64.
namespace {

// The level of the x86-64 psABI, by its vector instructions. Level 2 would gain nothing over 1.
int level() {
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")))
    return 1;
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                 __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                 __builtin_cpu_supports("avx512vl")
             ? 4
             : 3;
}

}  // namespace

#ifdef TUMULT_WHEEL_LEVEL
extern "C" [[gnu::visibility("default")]] int runs_tuned_solver() {
  return level() >= TUMULT_WHEEL_LEVEL ? 1 : 0;
}
#else
int main() { return level(); }
#endif
