#include "my_kernels.h"
#include <stdio.h>
#include <string.h>

int main(void) {
  fputs((const char *)my_kernels, stdout);
  return strlen((const char *)my_kernels) != my_kernels_size;
}
