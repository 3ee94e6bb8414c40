/* A small stack machine and a sort, to have something to compile. It exits 1 if they go wrong. */

enum { PUSH, ADD, MULTIPLY, SUBTRACT, DUPLICATE, SWAP, OVER, JUMP_IF, DROP, HALT };

static void exchange(int *a, int *b) {
    int kept = *a;
    *a = *b;
    *b = kept;
}

int interpret(const int *code) {
    int stack[16], *top = stack;
    for (const int *next = code;;) {
        switch (*next++) {
        case PUSH: *++top = *next++; break;
        case ADD: top[-1] += *top, top--; break;
        case MULTIPLY: top[-1] *= *top, top--; break;
        case SUBTRACT: top[-1] -= *top, top--; break;
        case DUPLICATE: top[1] = *top, top++; break;
        case SWAP: exchange(top, top - 1); break;
        case OVER: top[1] = top[-1], top++; break;
        case JUMP_IF: next = *top-- ? code + *next : next + 1; break;
        case DROP: top--; break;
        default: return *top;
        }
    }
}

void sort(int *items, int count) {
    for (int gap = count / 2; gap; gap /= 2)
        for (int i = gap; i < count; i++)
            for (int j = i; j >= gap && items[j - gap] > items[j]; j -= gap)
                exchange(items + j, items + j - gap);
}

int main(void) {
    static const int factorial[] = {
        PUSH, 1, PUSH, 6, SWAP, OVER, MULTIPLY, SWAP, PUSH, 1, SUBTRACT, DUPLICATE, JUMP_IF, 4,
        DROP, HALT,
    };
    int items[101];
    for (int i = 0; i < 101; i++) items[i] = i * 37 % 101;
    sort(items, 101);
    for (int i = 0; i < 101; i++)
        if (items[i] != i) return 1;
    return interpret(factorial) != 720;
}
