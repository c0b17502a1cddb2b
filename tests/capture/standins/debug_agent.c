/* A stand-in for librocm-debug-agent.so.2, which knows the option for precise-memory and answers SIGQUIT. */
#include <signal.h>
#include <unistd.h>

const char options[] = "all precise-memory output save-code-objects";

static void print_waves(int signal_number) {
    static const char text[] = "the agent was asked for its waves\n";
    if (write(STDERR_FILENO, text, sizeof text - 1) > 0)
        _exit(signal_number);
}

__attribute__((constructor)) static void start(void) {
    signal(SIGQUIT, print_waves);
}
