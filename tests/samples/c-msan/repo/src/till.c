#include <stdlib.h>
int main(void) {
    int *count = malloc(sizeof *count);
    if (*count) return 1;
    return 0;
}
