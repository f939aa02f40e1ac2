// Runs the kernels of generate_loops.py on ranges that fit, overshoot and wrap,
// and prints a digest for each. KERNELS is a list of K(number).

#include <setjmp.h>
#include <stdio.h>

typedef unsigned long Word;
// A slice is two words, which a CPU passes as it does two arguments.
typedef void Kernel(unsigned *X, Word XLength, unsigned *Y, Word YLength,
                    Word A, Word S, Word N);

#define K(NUMBER) Kernel k##NUMBER;
KERNELS
#undef K
#define K(NUMBER) k##NUMBER,
static Kernel *const Kernels[] = {KERNELS};

extern unsigned PANICKED;
static jmp_buf Back;
void exit_thread(void) { longjmp(Back, 1); }

static Word below(Word Limit) {
  static Word State;
  State = State * 6364136223846793005 + 1442695040888963407;
  return (State >> 33) % Limit;
}

static Word size(Word Usual) {
  static const Word Edges[] = {1UL << 16, 1UL << 28, 1UL << 30, 1UL << 31,
                               1UL << 32, 1UL << 62, 1UL << 63, 0};
  return below(8) ? below(Usual) : Edges[below(8)] + below(8) - 4;
}

enum { Room = 300, Cases = 1500 };
static unsigned Memory[2 * Room];

static void runCase(Kernel *Run) {
  for (int I = 0; I < 2 * Room; ++I)
    Memory[I] = below(100) ? below(12) : size(Room);
  // Now and then the slices overlap.
  unsigned *Y = Memory + (below(4) ? Room : below(16));
  Word XLength = below(2) ? Room : below(40);
  Word YLength = below(2) ? Room : below(40);
  Word A = size(24), S = size(8), N = below(20);
  PANICKED = 0;
  if (!setjmp(Back))
    Run(Memory, XLength, Y, YLength, A, S, N);
}

int main(void) {
  Word Panics = 0, Count = sizeof Kernels / sizeof *Kernels;
  for (Word Number = 0; Number < Count; ++Number) {
    Word Digest = 0;
    for (int Case = 0; Case < Cases; ++Case) {
      runCase(Kernels[Number]);
      Panics += PANICKED != 0;
      for (int I = 0; I < 2 * Room; ++I)
        Digest = Digest * 1000003 + Memory[I] + PANICKED;
    }
    printf("k%lu %lx\n", Number, Digest);
  }
  printf("%lu%% panicked\n", 100 * Panics / (Count * Cases));
}
