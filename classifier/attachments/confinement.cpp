#include "classifier/attachments/confinement.hpp"

#include <array>
#include <memory>
#include <system_error>

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace nearword {
namespace {

constexpr std::array readable_folders{"/usr/bin", "/usr/lib",         "/usr/lib64",        "/lib",
                                      "/lib64",   "/usr/share/fonts", "/usr/share/poppler"};

// What a program needs to load, compute, read and write. Not every architecture has them all.
constexpr std::array allowed_calls{"execve",
                                   "exit",
                                   "exit_group",
                                   "read",
                                   "pread64",
                                   "readv",
                                   "write",
                                   "writev",
                                   "lseek",
                                   "_llseek",
                                   "close",
                                   "fstat",
                                   "fstat64",
                                   "newfstatat",
                                   "fstatat64",
                                   "statx",
                                   "getdents64",
                                   "getcwd",
                                   "mmap",
                                   "mmap2",
                                   "mprotect",
                                   "mremap",
                                   "munmap",
                                   "madvise",
                                   "brk",
                                   "futex",
                                   "arch_prctl",
                                   "set_tls",
                                   "set_thread_area",
                                   "set_tid_address",
                                   "set_robust_list",
                                   "rseq",
                                   "getrandom",
                                   "clock_gettime",
                                   "rt_sigaction",
                                   "rt_sigprocmask",
                                   "rt_sigreturn",
                                   "getpid",
                                   "getppid",
                                   "getpgrp",
                                   "getpgid",
                                   "getuid",
                                   "geteuid",
                                   "getgid",
                                   "getegid"};

FileDescriptor make_file_rules() {
    constexpr std::uint64_t every_access = 2 * LANDLOCK_ACCESS_FS_MAKE_SYM - 1;
    const landlock_ruleset_attr handled{.handled_access_fs = every_access};
    FileDescriptor rules(checked_call(
        syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0), "Landlock"));
    const auto allow = [&](const char* path, std::uint64_t access) {
        const FileDescriptor place(open(path, O_PATH | O_CLOEXEC));
        if (!place) return;
        const landlock_path_beneath_attr rule{access, place.get()};
        checked_call(
            syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0),
            "Landlock");
    };
    for (const char* folder : readable_folders) {
        allow(folder, LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                          LANDLOCK_ACCESS_FS_READ_DIR);
    }
    allow("/etc/ld.so.cache", LANDLOCK_ACCESS_FS_READ_FILE);
    return rules;
}

// As a BPF program, because loading it through the library would allocate after vfork().
std::string make_call_filter() {
    const std::unique_ptr<void, void (*)(void*)> filter(seccomp_init(SCMP_ACT_ERRNO(EPERM)),
                                                        seccomp_release);
    const auto check = [](int result) {
        if (result < 0) throw std::system_error(-result, std::generic_category(), "seccomp");
    };
    for (const char* name : allowed_calls) {
        check(
            seccomp_rule_add(filter.get(), SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(name), 0));
    }
    const scmp_arg_cmp only_to_read{2, SCMP_CMP_MASKED_EQ, O_ACCMODE | O_CREAT | O_TRUNC, 0};
    check(seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, SCMP_SYS(openat), 1, &only_to_read));

    const FileDescriptor file(checked_call(memfd_create("filter", MFD_CLOEXEC), "memfd_create"));
    check(seccomp_export_bpf(filter.get(), file.get()));
    std::string program(checked_call(lseek(file.get(), 0, SEEK_CUR), "lseek"), '\0');
    checked_call(pread(file.get(), program.data(), program.size(), 0), "pread");
    return program;
}

}  // namespace

int checked_call(long result, const char* call) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), call);
    return static_cast<int>(result);
}

Confinement::Confinement() : file_rules_(make_file_rules()), call_filter_(make_call_filter()) {}

bool Confinement::apply() const {
    const sock_fprog program{
        static_cast<unsigned short>(call_filter_.size() / sizeof(sock_filter)),
        reinterpret_cast<sock_filter*>(const_cast<char*>(call_filter_.data()))};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_landlock_restrict_self, file_rules_.get(), 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

}  // namespace nearword
