// Comes before every .c and .cpp file. Their headers are the host's, whose
// `assert` calls a function that the CUDA driver has under another name.

#pragma once
#pragma clang system_header

#ifdef __cplusplus
extern "C" {
#endif

void __assertfail(const char *, const char *, unsigned, const char *,
                  __SIZE_TYPE__);

__attribute__((weak, nothrow, noreturn)) void
__assert_fail(const char *__condition, const char *__file, unsigned __line,
              const char *__function) {
  __assertfail(__condition, __file, __line, __function, sizeof(char));
  __builtin_trap();
}

#ifdef __cplusplus
}

__attribute__((weak)) void *operator new(__SIZE_TYPE__ __size) {
  void *__block = __builtin_malloc(__size ? __size : 1);
  if (!__block)
    __builtin_trap();
  return __block;
}
__attribute__((weak)) void *operator new[](__SIZE_TYPE__ __size) {
  return operator new(__size);
}
__attribute__((weak)) void operator delete(void *__block) throw() {
  __builtin_free(__block);
}
__attribute__((weak)) void operator delete[](void *__block) throw() {
  operator delete(__block);
}
#endif
