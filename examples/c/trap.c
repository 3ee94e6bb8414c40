/* An evaluator that speaks the line protocol: it reads "[0,1,1,0]" and prints "1".
 *
 *   cc -O2 -o trap trap.c
 *   ltga solve remote -p variables=40 --target 40 -- ./trap
 */
#include <stdio.h>

enum { BLOCK = 4 };

int main(void) {
    int total = 0, ones = 0, bits = 0;
    for (int c; (c = getchar()) != EOF;) {
        if (c == '0' || c == '1') {
            ones += c == '1';
            if (++bits == BLOCK) {
                /* A block of ones scores most, and any other the more, the fewer ones it has. */
                total += ones == BLOCK ? BLOCK : BLOCK - 1 - ones;
                ones = bits = 0;
            }
        } else if (c == '\n') {
            printf("%d\n", total);
            fflush(stdout); /* or the answer would wait in the buffer for ever */
            total = ones = bits = 0;
        }
    }
    return 0;
}
