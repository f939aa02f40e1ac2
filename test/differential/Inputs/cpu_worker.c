// Runs kernels that were compiled for the CPU; worker.py has the protocol.
//
// Threads run one after another. If they cooperate, each is a coroutine, which
// runs until it must wait for others.

#include <dlfcn.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { MostThreads = 256, StackSize = 1 << 17, Alignment = 256 };
enum State { Ready, AtBarrier, InWarp, Ended };

static struct Thread {
  ucontext_t Context;
  enum State State;
  uint32_t Mask;
  uint64_t Offered, Seen[32];
  char Stack[StackSize];
} Threads[MostThreads];

static unsigned Current, Count;
static bool Cooperates, NeedsGpu;
static ucontext_t Scheduler;
static jmp_buf ThreadEnd;
static void (*Kernel)(const char *, char *);
static char *Input, *Results;

static _Noreturn void fail(const char *Message) {
  fprintf(stderr, "%s\n", Message);
  exit(1);
}

static void waitAs(enum State State) {
  Threads[Current].State = State;
  swapcontext(&Threads[Current].Context, &Scheduler);
}

uint32_t host_thread(void) { return Current; }

uint32_t host_zero(void) { return 0; }

void host_exit(void) {
  if (Cooperates)
    waitAs(Ended);
  longjmp(ThreadEnd, 1);
}

// Stands for each instruction that only a GPU has.
void host_unsupported(void) {
  NeedsGpu = true;
  host_exit();
}

void host_barrier(uint32_t Id) { waitAs(AtBarrier); }

// Waits for the lanes of Mask, and returns the value of each.
static const uint64_t *meet(uint32_t Mask, uint64_t Value) {
  struct Thread *Self = &Threads[Current], *Warp = &Threads[Current & ~31U];
  Self->Mask = Mask;
  Self->Offered = Value;
  Self->State = InWarp;
  bool AllHere = true;
  for (unsigned Lane = 0; Lane < 32; ++Lane)
    if (Mask >> Lane & 1)
      AllHere &= Warp[Lane].State == InWarp && Warp[Lane].Mask == Mask;
  if (!AllHere) {
    waitAs(InWarp);
    return Self->Seen;
  }
  for (unsigned Lane = 0; Lane < 32; ++Lane) {
    if (!(Mask >> Lane & 1))
      continue;
    Warp[Lane].State = Ready;
    for (unsigned From = 0; From < 32; ++From)
      Warp[Lane].Seen[From] = Mask >> From & 1 ? Warp[From].Offered : 0;
  }
  return Self->Seen;
}

void host_warp_sync(uint32_t Mask) { meet(Mask, 0); }

uint64_t host_exchange(uint32_t Mask, uint64_t Value, uint32_t Lane) {
  return meet(Mask, Value)[Lane < 32 ? Lane : Current % 32];
}

uint32_t host_shuffle_idx(uint32_t Mask, uint32_t Value, uint32_t Lane) {
  return host_exchange(Mask, Value, Lane);
}

uint32_t host_shuffle_up(uint32_t Mask, uint32_t Value, uint32_t Delta) {
  return host_exchange(Mask, Value, Current % 32 - Delta);
}

uint32_t host_shuffle_down(uint32_t Mask, uint32_t Value, uint32_t Delta) {
  return host_exchange(Mask, Value, Current % 32 + Delta);
}

uint32_t host_shuffle_bfly(uint32_t Mask, uint32_t Value, uint32_t Bits) {
  return host_exchange(Mask, Value, Current % 32 ^ Bits);
}

uint32_t host_ballot(uint32_t Mask, uint32_t Predicate) {
  const uint64_t *Votes = meet(Mask, Predicate & 1);
  uint32_t Result = 0;
  for (unsigned Lane = 0; Lane < 32; ++Lane)
    Result |= (uint32_t)Votes[Lane] << Lane;
  return Result;
}

// The host's `core` names it, though nothing unwinds.
void rust_eh_personality(void) { abort(); }

static void runThread(void) {
  Kernel(Input, Results);
  waitAs(Ended);
}

static unsigned countIn(enum State State) {
  unsigned Found = 0;
  for (unsigned T = 0; T < Count; ++T)
    Found += Threads[T].State == State;
  return Found;
}

static void runTogether(void) {
  for (struct Thread *T = Threads; T < Threads + Count; ++T) {
    getcontext(&T->Context);
    T->Context.uc_stack = (stack_t){.ss_sp = T->Stack, .ss_size = StackSize};
    makecontext(&T->Context, runThread, 0);
    T->State = Ready;
  }
  while (countIn(Ended) < Count && !NeedsGpu) {
    if (!countIn(Ready)) {
      if (countIn(AtBarrier) < Count)
        fail("the threads wait for each other");
      for (unsigned T = 0; T < Count; ++T)
        Threads[T].State = Ready;
    }
    for (Current = 0; Current < Count; ++Current)
      if (Threads[Current].State == Ready)
        swapcontext(&Scheduler, &Threads[Current].Context);
  }
}

static void runInTurn(void) {
  for (Current = 0; Current < Count; ++Current)
    if (!setjmp(ThreadEnd))
      Kernel(Input, Results);
}

static void launch(void *Module, char *Table) {
  char Name[128];
  size_t Offset, Size;
  int Together;
  if (scanf("%127s %u %zu %zu %d", Name, &Count, &Offset, &Size, &Together) !=
      5)
    fail("bad request");
  if (!(Kernel = dlsym(Module, Name)))
    fail(dlerror());
  Input = Table + Offset;
  Results = aligned_alloc(Alignment, (Size / Alignment + 1) * Alignment);
  memset(Results, 0, Size);
  Cooperates = Together;
  NeedsGpu = false;
  Cooperates ? runTogether() : runInTurn();
  putchar(!NeedsGpu);
  fwrite(Results, 1, Size, stdout);
  free(Results);
}

static char *readTable(const char *Path) {
  FILE *File = fopen(Path, "rb");
  if (!File || fseek(File, 0, SEEK_END))
    fail("cannot read the inputs");
  size_t Size = ftell(File);
  char *Table = aligned_alloc(Alignment, Size);
  rewind(File);
  if (fread(Table, 1, Size, File) != Size)
    fail("cannot read the inputs");
  fclose(File);
  return Table;
}

int main(int Argc, char **Argv) {
  char *Table = readTable(Argv[1]), Path[4096];
  void *Module = NULL;
  for (int Request; (Request = getchar()) != EOF; fflush(stdout)) {
    unsigned Launches;
    if (Request == 'L' && scanf(" %4095[^\n]", Path) == 1) {
      if (Module)
        dlclose(Module);
      if (!(Module = dlopen(Path, RTLD_LAZY)))
        fail(dlerror());
      putchar(1);
    } else if (Request == 'R' && scanf("%u", &Launches) == 1) {
      while (Launches--)
        launch(Module, Table);
    }
  }
  return 0;
}
