/* A whole program for MinGW's GCC, which splits and copies some of its functions. It is never run. */
#include <stdio.h>
#include <stdlib.h>

static __attribute__((noinline)) int a_static_function_with_a_long_name(int value, int factor) {
    return printf("%d", value * factor) + 1;
}

__attribute__((noinline)) int __stdcall with_stdcall(int value) {
    return printf("%x", value) + 2;
}

__attribute__((noinline)) int __fastcall eight_ch(int value) {
    return printf("%o", value) + 3;
}

static __attribute__((noinline)) int hidden(int value) {
    return printf("%u", value) + 4;
}

int main(int count, char **words) {
    char large[100000];
    if (count > 9)
        abort();
    snprintf(large, sizeof large, "%s", words[0]);
    return a_static_function_with_a_long_name(count, 3) + with_stdcall(count) + eight_ch(count) + hidden(puts(large));
}
