// Hides AVX-512 and VNNI from a process and its children, on x86 Linux with `cpuid_fault`:
//   cc -shared -fPIC benchmarks/without_vnni.c -o /tmp/avx2.so
//   LD_PRELOAD=/tmp/avx2.so python benchmarks/command.py --peers PYTHON
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void answer(int number, siginfo_t *info, void *context) {
  greg_t *r = ((ucontext_t *)context)->uc_mcontext.gregs;
  unsigned a, b, c, d, leaf = r[REG_RAX], part = r[REG_RCX];
  if (*(unsigned short *)r[REG_RIP] != 0xA20F) { signal(number, SIG_DFL); return; }  // No CPUID.
  syscall(SYS_arch_prctl, ARCH_SET_CPUID, 1);
  __cpuid_count(leaf, part, a, b, c, d);
  syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0);
  if (leaf == 7 && part == 0) b &= ~0xDC230000, c &= ~0x00005842, d &= ~0x03C0010C;
  if (leaf == 7 && part == 1) a &= ~0x00800030, d &= ~0x00080430;
  r[REG_RAX] = a, r[REG_RBX] = b, r[REG_RCX] = c, r[REG_RDX] = d, r[REG_RIP] += 2;
}

__attribute__((constructor)) static void start(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, 0);
  if (syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0)) perror("CPUID faulting"), exit(1);
}
