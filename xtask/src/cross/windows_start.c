// The part of Microsoft's C runtime that starts a program or a library, for tests under Wine.

typedef void (*Callback)(void);

void construct_statics(void);

#ifdef PROGRAM

extern int main(int, char **);
extern void exit(int);

// Rust asks Windows for its arguments itself.
void mainCRTStartup(void) {
    construct_statics();
    exit(main(0, 0));
}

#else

// The linker sorts a section's parts by what follows the `$`, so these enclose what Rust adds.
#define PLACED(part) __attribute__((section(part), used))
PLACED(".CRT$XCA") static Callback const before_constructors;
PLACED(".CRT$XCZ") static Callback const after_constructors;
PLACED(".CRT$XLA") static Callback const before_thread_hooks;
PLACED(".CRT$XLZ") static Callback const after_thread_hooks;
PLACED(".tls") static char before_thread_data;
PLACED(".tls$ZZZ") static char after_thread_data;

unsigned _tls_index;
int _fltused;

// Windows reads this as an IMAGE_TLS_DIRECTORY64.
const void *const _tls_used[5] = {
    &before_thread_data, &after_thread_data, &_tls_index, &before_thread_hooks + 1,
};

// A panic is thrown as a C++ exception, whose description points at this table and never calls it.
const void *type_info_table __asm__("\"??_7type_info@@6B@\"");

// GCC's routine for large frames has the same contract under another name.
__asm__(".text\n.globl __chkstk\n__chkstk: jmp ___chkstk_ms");

void construct_statics(void) {
    Callback const *volatile place = &before_constructors;
    for (; place != &after_constructors; place++) {
        if (*place) (*place)();
    }
}

int _DllMainCRTStartup(void *library, unsigned event, void *reserved) {
    enum { PROCESS_ATTACH = 1 };
    if (event == PROCESS_ATTACH) construct_statics();
    return 1;
}

#endif
