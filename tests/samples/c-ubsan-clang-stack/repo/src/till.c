#include <limits.h>
static int add(int a, int b) {
    return a + b;
}
int main(int argc, char **argv) {
    add(INT_MAX, argc);
    return (1 << (40 * argc)) & 0;
}
